-- PostgreSQL indexes no value of over 2,700 bytes, and a long conversation's path is longer.
DROP INDEX threads_by_path;
CREATE INDEX threads_by_path ON threads (substr(path, 1, 1000));
