"""The store in PostgreSQL, which a team shares."""
