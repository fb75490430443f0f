"""The configuration server: history, pre-checks and changes over SSH."""
