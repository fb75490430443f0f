-- The latest run of each report. `complete` says that its period was over when it ran.
CREATE TABLE reports (
    path TEXT NOT NULL,
    ok INTEGER NOT NULL,
    name TEXT NOT NULL,
    period TEXT NOT NULL,
    language TEXT NOT NULL,
    complete INTEGER NOT NULL,
    at REAL NOT NULL,
    summary TEXT NOT NULL,
    PRIMARY KEY (path, ok)
);

-- The call whose result stands for a report tool in a period.
CREATE TABLE snapshots (
    period TEXT NOT NULL,
    tool TEXT NOT NULL,
    titles TEXT NOT NULL,
    trace_id TEXT NOT NULL,
    PRIMARY KEY (period, tool)
);
