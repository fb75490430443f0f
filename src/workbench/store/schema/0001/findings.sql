CREATE TABLE findings (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    severity TEXT NOT NULL,
    confidence REAL NOT NULL,
    summary TEXT NOT NULL,
    trace_id TEXT NOT NULL,
    steps TEXT NOT NULL,
    tool TEXT NOT NULL,
    source TEXT NOT NULL,
    needs_review INTEGER NOT NULL,
    created_at REAL NOT NULL,
    origin TEXT NOT NULL,
    verdict TEXT,
    note TEXT NOT NULL,
    detail TEXT NOT NULL,
    evidence TEXT NOT NULL
);
CREATE INDEX findings_by_time ON findings (created_at);
CREATE INDEX findings_by_trace ON findings (trace_id);

CREATE TABLE verdicts (finding_id TEXT NOT NULL, verdict TEXT, note TEXT NOT NULL, at REAL NOT NULL);
CREATE INDEX verdicts_by_finding ON verdicts (finding_id);
