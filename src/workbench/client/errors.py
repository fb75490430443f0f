"""Failures that the gateway must tell from the rest."""

from __future__ import annotations

from workbench.core.errors import CallError


class NotSent(CallError):
    """The request never reached the server, so even a write may be tried again."""

    sent = False
