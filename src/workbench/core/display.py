"""How a record shows itself in a notebook without knowing any HTML.

``workbench.ui`` registers a static view for each record type with ``static_html.register``.
"""

from __future__ import annotations

import sys
from datetime import UTC, tzinfo
from functools import singledispatch
from importlib import import_module

_zone: tzinfo = UTC


def show_times_in(zone: tzinfo) -> None:
    """A record does not know its workspace, so it shows its times in the zone of the one that was opened last."""
    global _zone
    _zone = zone


def shown_zone() -> tzinfo:
    return _zone


def in_notebook() -> bool:
    """Whether a kernel takes what is printed. That ipykernel is imported says nothing: widgets import it anywhere."""
    return type(sys.stdout).__module__.startswith("ipykernel")


def remark(text: str) -> None:
    """Say something that is no part of the result. Jupyter paints stderr red, so there it goes to stdout."""
    print(text, file=sys.stdout if in_notebook() else sys.stderr)


@singledispatch
def static_html(record: object) -> str | None:
    """Escaped, self-contained HTML for ``record``, or None when no view is registered."""
    return None


class Displayable:
    """A record that notebooks show through its registered static view."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        # What is shown gets saved with the notebook, so a record that has a redacted twin shows the twin.
        import_module("workbench.ui.views")
        return static_html(getattr(self, "stored", None) or self)
