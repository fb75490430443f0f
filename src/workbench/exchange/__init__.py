"""Traces in and out: OTLP, transcripts, JSONL and tables."""
