"""Ranking tools for a request."""
