CREATE TABLE traces (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    started_at REAL NOT NULL,
    request TEXT NOT NULL,
    status TEXT NOT NULL,
    answer TEXT,
    result TEXT,
    origin TEXT NOT NULL,
    model TEXT,
    skill TEXT,
    catalog_hash TEXT,
    ended_at REAL,
    detail TEXT,
    -- The process that is writing a running trace.
    owner TEXT,
    -- How many steps have ended, the hash of the last of them, and the hash over that and this row.
    links INTEGER NOT NULL DEFAULT 0,
    head TEXT NOT NULL DEFAULT '',
    seal TEXT
);
CREATE INDEX traces_by_time ON traces (started_at);
CREATE INDEX traces_running ON traces (owner) WHERE owner IS NOT NULL;

-- The large columns come last, so that reading the others never walks their overflow pages.
CREATE TABLE steps (
    trace_id TEXT NOT NULL,
    step INTEGER NOT NULL,
    kind TEXT NOT NULL,
    started_at REAL NOT NULL,
    tool TEXT,
    status TEXT NOT NULL,
    error_kind TEXT,
    duration_ms REAL,
    origin TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    parent INTEGER,
    -- Steps are chained in the order in which they end. Both are null while a step runs.
    link INTEGER,
    hash TEXT,
    -- What tells an imported step from the others of its trace, so that importing it again adds nothing.
    source TEXT,
    error TEXT,
    arguments TEXT,
    detail TEXT,
    result TEXT,
    UNIQUE (trace_id, step)
);
CREATE INDEX steps_by_time ON steps (started_at);

CREATE TABLE tool_definitions (hash TEXT PRIMARY KEY, definition TEXT NOT NULL);
CREATE TABLE catalogs (hash TEXT PRIMARY KEY, tools TEXT NOT NULL, first_seen REAL NOT NULL, last_seen REAL NOT NULL);

CREATE INDEX traces_waiting ON traces (started_at) WHERE status = 'awaiting_approval';
