CREATE TABLE eval_runs (
    id TEXT PRIMARY KEY,
    created_at REAL NOT NULL,
    kind TEXT NOT NULL,
    header TEXT NOT NULL
);
CREATE INDEX eval_runs_by_time ON eval_runs (created_at);

CREATE TABLE eval_results (run_id TEXT NOT NULL, position INTEGER NOT NULL, result TEXT NOT NULL, UNIQUE (run_id, position));

-- Apart from the catalogs that servers listed: a saved or edited catalog is not a change on any server.
CREATE TABLE eval_catalogs (hash TEXT PRIMARY KEY, definitions TEXT NOT NULL);

CREATE TABLE eval_answers (key TEXT PRIMARY KEY, answer TEXT NOT NULL);

-- The tools that a person says a trace's request should have gone to.
CREATE TABLE trace_labels (trace_id TEXT PRIMARY KEY, request TEXT NOT NULL, tools TEXT NOT NULL, labelled_at REAL NOT NULL);
