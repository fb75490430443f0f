"""Suggestion intake: submit, follow up and count what users ask for."""

from workbench.packs import Pack

PACK = Pack("feedback", "Takes users' suggestions, tells them the status, and counts topics.")
