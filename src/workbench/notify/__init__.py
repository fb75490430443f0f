"""Alerts and summaries to chat and e-mail."""
