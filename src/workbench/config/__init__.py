"""The workspace, its settings and its policy."""
