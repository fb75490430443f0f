-- What a row did: 'verdict', 'note', 'settle' or 'undo'. Rows of formats 1 and 2 have '': there, a verdict replaced
-- whoever's came before it.
ALTER TABLE verdicts ADD COLUMN deed TEXT NOT NULL DEFAULT '';
-- The action that an undo takes back.
ALTER TABLE verdicts ADD COLUMN undoes INTEGER;
-- Its place within its action.
ALTER TABLE verdicts ADD COLUMN place INTEGER NOT NULL DEFAULT 0;

-- These two, like verdict and note, follow from the finding's rows in verdicts. A disputed finding has no verdict.
ALTER TABLE findings ADD COLUMN verdict_by TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN disputed INTEGER NOT NULL DEFAULT 0;
UPDATE findings SET verdict_by = coalesce((
    SELECT v.person FROM verdicts v
    WHERE v.finding_id = findings.id AND coalesce(v.verdict, '') != coalesce(v.verdict_before, '')
    ORDER BY v.action DESC LIMIT 1
), '') WHERE verdict IS NOT NULL;
DROP INDEX findings_by_rank;
-- In the explorer's order and with all that it counts by, so that neither reads the table.
CREATE INDEX findings_by_rank ON findings (
    rank, created_at DESC, severity, kind, subject, source, confidence, needs_review, verdict, origin,
    tool, last_seen, gone_at, disputed
);

-- 1 when it overrules what people said before it.
ALTER TABLE outcomes ADD COLUMN settles INTEGER NOT NULL DEFAULT 0;

-- A rating for each person, where there was one for each trace.
CREATE TABLE run_ratings (
    trace_id TEXT NOT NULL,
    rating TEXT NOT NULL,
    note TEXT NOT NULL,
    at REAL NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (trace_id, person)
);
CREATE INDEX run_ratings_by_time ON run_ratings (at);
INSERT INTO run_ratings (trace_id, rating, note, at, person) SELECT trace_id, rating, note, at, '' FROM ratings;
DROP TABLE ratings;

ALTER TABLE trace_labels ADD COLUMN person TEXT NOT NULL DEFAULT '';
ALTER TABLE reviews ADD COLUMN person TEXT NOT NULL DEFAULT '';
UPDATE reviews SET person = coalesce((
    SELECT o.rater FROM outcomes o WHERE o.conversation = reviews.conversation AND o.rank = 2
    ORDER BY o.number DESC LIMIT 1
), '');
CREATE INDEX reviews_by_conversation ON reviews (conversation);

-- Who was handed which item of a queue, and has not rated it. From held_until on, it may go to someone else.
CREATE TABLE handed (
    queue TEXT NOT NULL,
    item TEXT NOT NULL,
    person TEXT NOT NULL,
    held_until REAL NOT NULL,
    PRIMARY KEY (queue, item, person)
);
