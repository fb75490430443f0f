-- The large columns come last, so that reading the others never walks their overflow pages.
CREATE TABLE findings (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    severity TEXT NOT NULL,
    -- The severity's place, 0 for the gravest.
    rank INTEGER NOT NULL,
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
    -- Its words in folded case, without its pictures.
    searched TEXT NOT NULL,
    detail TEXT NOT NULL,
    evidence TEXT NOT NULL
);
CREATE INDEX findings_by_time ON findings (created_at);
CREATE INDEX findings_by_trace ON findings (trace_id);
-- In the explorer's order and with all that it counts by, so that neither reads the table.
CREATE INDEX findings_by_rank
ON findings (rank, created_at DESC, severity, kind, subject, source, confidence, needs_review, verdict, origin);

-- Append-only. The rows of one action share its number, and hold what undoing it restores.
CREATE TABLE verdicts (
    action INTEGER NOT NULL,
    finding_id TEXT NOT NULL,
    verdict TEXT,
    note TEXT NOT NULL,
    at REAL NOT NULL,
    person TEXT NOT NULL,
    verdict_before TEXT,
    note_before TEXT NOT NULL
);
CREATE INDEX verdicts_by_finding ON verdicts (finding_id);
CREATE INDEX verdicts_by_action ON verdicts (action);
