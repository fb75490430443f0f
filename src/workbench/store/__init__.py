"""The store, in a SQLite file or a PostgreSQL database. Its schema is private."""
