CREATE TABLE rollouts (
    id TEXT PRIMARY KEY,
    stage TEXT NOT NULL,
    started_at REAL NOT NULL,
    stage_since REAL NOT NULL,
    dossier TEXT NOT NULL
);

-- Every change to a rollout adds an event, so the highest id tells a process whether to read the rollouts again.
CREATE TABLE rollout_events (
    id INTEGER PRIMARY KEY,
    rollout TEXT NOT NULL,
    at REAL NOT NULL,
    stage TEXT NOT NULL,
    reason TEXT NOT NULL,
    automatic INTEGER NOT NULL
);

CREATE TABLE rollout_calls (
    rollout TEXT NOT NULL,
    arm TEXT NOT NULL,
    at REAL NOT NULL,
    error_kind TEXT,
    duration_ms REAL,
    size INTEGER,
    trace_id TEXT NOT NULL,
    differences TEXT
);
CREATE INDEX rollout_calls_by_time ON rollout_calls (rollout, arm, at);
