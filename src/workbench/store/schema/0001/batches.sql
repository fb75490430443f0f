-- Each time that a batch began a row. finished_at is set when the whole batch reached its end.
CREATE TABLE batch_rows (
    row_key TEXT NOT NULL,
    trace_id TEXT NOT NULL,
    batch TEXT NOT NULL,
    finished_at REAL
);
CREATE INDEX batch_rows_by_key ON batch_rows (row_key);
CREATE INDEX batch_rows_by_batch ON batch_rows (batch);
