"""``%findings``: the findings explorer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.magics.common import Parser, add_magic, current

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

_parser = Parser("%findings")
_parser.add_argument("--review", action="store_true", help="start with those that wait for a verdict")
_parser.add_argument("--disputed", action="store_true", help="start with those on which people disagree")
_parser.add_argument("--queue", action="store_true", help="be handed findings that no colleague has, and judge blind")
_parser.add_argument("--overlap", type=float, metavar="SHARE", help="the queue's share that two people judge, as 0.2")
_parser.add_argument("--since", metavar="WHEN", help="from a date, a time, or an age such as 7d")
_parser.add_argument("--until", metavar="WHEN", help="before a date, a time or an age")
_parser.add_argument("--severity", choices=("high", "medium", "low", "info"), help="start with this severity")
for _name in ("kind", "subject"):
    _parser.add_argument(f"--{_name}", help=f"start with this {_name}")
_parser.add_argument("--source", help="only those of this server or tool; or start with this source")


def _findings(shell: InteractiveShell, line: str) -> object:
    """Review findings: filter them, read their evidence, and confirm or dismiss them.

    explorer = %findings --review
    explorer.to_frame()     # the ticked findings, else all that pass the filters
    explorer.export("reviewed.xlsx")
    """
    return current(shell).explore_findings(**vars(_parser.parse(line)))


def register(shell: InteractiveShell) -> None:
    add_magic(shell, "findings", _findings, _parser)
