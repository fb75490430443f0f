"""``%dashboard``: the live dashboard."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.magics.common import Parser, add_magic, current

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

_parser = Parser("%dashboard")
_parser.add_argument("--since", default="7d", metavar="WHEN", help="a date, a time, or an age; default 7d")
_parser.add_argument("--tool", help="one tool, as server.tool")
_parser.add_argument("--origin", help="one origin, or 'all'; default: live, imported and sample")


def _dashboard(shell: InteractiveShell, line: str) -> object:
    """Show calls, failures, latency, runs in progress, approvals and findings, live. Click a call to see its trace."""
    arguments = _parser.parse(line)
    return current(shell).dashboard(arguments.since, arguments.tool, arguments.origin)


def register(shell: InteractiveShell) -> None:
    add_magic(shell, "dashboard", _dashboard, _parser)
