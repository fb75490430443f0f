"""A Jupyter-first workbench for people who run agents on MCP tools."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.core.errors import WorkbenchError
from workbench.core.startup import defer_iri_grammar
from workbench.core.version import VERSION

if TYPE_CHECKING:
    from workbench.app import Workbench

__all__ = ["Workbench", "WorkbenchError"]
__version__ = VERSION

defer_iri_grammar()


def __getattr__(name: str) -> Any:
    # Pack servers and `%load_ext` import this package too, and should not pay for the application.
    if name == "Workbench":
        return import_module("workbench.app").Workbench
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def load_ipython_extension(shell: Any) -> None:
    """Register the magics; IPython calls this for ``%load_ext workbench``."""
    import_module("workbench.magics").load(shell)
