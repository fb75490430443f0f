"""How a record shows itself in a notebook without knowing any HTML.

``workbench.ui`` registers a static view for each record type with ``static_html.register``.
"""

from __future__ import annotations

from functools import singledispatch
from importlib import import_module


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
