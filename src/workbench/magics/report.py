"""``%report``: run a report."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.magics.common import Parser, add_magic, current

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

_parser = Parser("%report")
_parser.add_argument("name", nargs="?", default="weekly-audit", metavar="NAME", help="a report's name, or a notebook")
_parser.add_argument("--week", help="like 2026-W52, or 'last'; default: this week so far")
_parser.add_argument("--day", help="for a daily report: like 2026-12-21, or 'last' for yesterday")
_parser.add_argument("--out", metavar="FOLDER", help="default: the workspace's reports")
_parser.add_argument("--language", help="en or zh")
_parser.add_argument("--timezone", help="like Asia/Shanghai; default: the workspace's")
_parser.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="another parameter")


def _report(shell: InteractiveShell, line: str) -> object:
    """Write a report as one self-contained HTML file, and show what it concludes.

    report = %report weekly-audit --week last
    """
    from workbench.reports.template import typed

    given = vars(_parser.parse(line))
    return current(shell).report(**{**typed(given.pop("p")), **{key: v for key, v in given.items() if v}})


def register(shell: InteractiveShell) -> None:
    add_magic(shell, "report", _report, _parser)
