"""The SQLite store. Its schema is private."""
