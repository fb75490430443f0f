CREATE TABLE ratings (trace_id TEXT PRIMARY KEY, rating TEXT NOT NULL, note TEXT NOT NULL, at REAL NOT NULL);
CREATE INDEX ratings_by_time ON ratings (at);
