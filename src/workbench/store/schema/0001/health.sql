CREATE TABLE checkups (made_at REAL NOT NULL, document TEXT NOT NULL);
CREATE INDEX checkups_by_time ON checkups (made_at);

-- The latest probing and the latest review of each tool, and the state of the tool that it was made for.
CREATE TABLE examinations (
    tool TEXT NOT NULL,
    part TEXT NOT NULL,
    at REAL NOT NULL,
    state TEXT NOT NULL,
    outcome TEXT NOT NULL,
    PRIMARY KEY (tool, part)
);

-- A tool as last listed, and as it was before any breaking change that nobody has reviewed. Null: not listed.
CREATE TABLE tool_snapshots (
    tool TEXT PRIMARY KEY,
    server TEXT NOT NULL,
    seen TEXT,
    reviewed TEXT,
    reviewed_at REAL
);
CREATE TABLE catalog_changes (at REAL NOT NULL, tool TEXT NOT NULL, change TEXT NOT NULL, breaking INTEGER NOT NULL);
CREATE INDEX catalog_changes_by_time ON catalog_changes (at);
