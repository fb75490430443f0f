-- What only a shared store has, in PostgreSQL's spelling.

CREATE TABLE about (
    format integer NOT NULL,
    -- A hash that tells whether a member has the team's key.
    key_check text NOT NULL,
    -- True from the start of a copy into this store until its digests are equal.
    copying boolean NOT NULL
);

-- A row for each open store that has written, and one, with no process, for each connection that has.
CREATE TABLE writers (
    name text PRIMARY KEY,
    process text NOT NULL,
    seen_at timestamptz NOT NULL,
    -- How many of a store's queued changes are stored, or the number of a connection's last transaction. Either tells
    -- afterwards whether an unanswered commit was made.
    stored bigint NOT NULL
);

-- Every commit changes writers. A copy would delete what a member who had the store open wrote meanwhile.
CREATE FUNCTION refuse_during_copy() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT copying FROM about) AND current_setting('workbench.copier', true) IS DISTINCT FROM 'on' THEN
        RAISE object_in_use USING MESSAGE = 'a copy into it is under way or was cut short';
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER refuse_during_copy BEFORE INSERT OR UPDATE OF stored ON writers
FOR EACH ROW EXECUTE FUNCTION refuse_during_copy();

-- The state of each run that waits for a person. It is not redacted, so it is encrypted.
CREATE TABLE suspended (name text PRIMARY KEY, state bytea NOT NULL);

CREATE FUNCTION begin_writing(writer text, before bigint, after bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(1464, 0);
    UPDATE writers SET stored = after, seen_at = now() WHERE name = writer AND stored = before;
    IF NOT FOUND THEN
        RAISE serialization_failure;
    END IF;
END $$;

-- PostgreSQL refuses a whole document for a NUL or half a surrogate pair anywhere in it.
CREATE FUNCTION as_json(document text) RETURNS json LANGUAGE sql IMMUTABLE
RETURN regexp_replace(document, '\\u(0000|[dD][89a-fA-F]..)', '\\ufffd', 'g')::json;

CREATE FUNCTION json_text(document text, path text[]) RETURNS text LANGUAGE sql IMMUTABLE
RETURN as_json(document) #>> path;

CREATE FUNCTION json_number(document text, path text[]) RETURNS double precision LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE found text := as_json(document) #> path;
BEGIN
    RETURN CASE WHEN found ~ '^-?\d' THEN found::double precision WHEN found = 'true' THEN 1 WHEN found = 'false' THEN 0 END;
END $$;

CREATE FUNCTION json_each(document text) RETURNS TABLE (key text, value text) LANGUAGE sql IMMUTABLE ROWS 2
AS 'SELECT * FROM json_each_text(as_json(document))';

-- In place of the indexes of these names that hold texts of any length. A hash index could too, but slows down with
-- every row that has the same text.
CREATE INDEX findings_by_rank ON findings (rank, created_at DESC, rowid);
CREATE INDEX findings_by_item ON findings USING spgist (item);
CREATE INDEX findings_by_call ON findings (call_hash);
CREATE INDEX conversations_by_agent ON conversations USING spgist (agent);
CREATE INDEX checked_by_time ON checked (started_at);
