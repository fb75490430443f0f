"""Widgets, charts and static HTML."""
