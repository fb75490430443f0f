"""``%checkup``: grade the tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.magics.common import Parser, add_magic, current, variable_or_text

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

_parser = Parser("%checkup")
_parser.add_argument("--due", action="store_true", help="make only the probes and reviews that are due")
_parser.add_argument("--cases", help="labelled requests: a file or a DataFrame; default: the workspace's")
_parser.add_argument("--model", help="anthropic:MODEL or openai:MODEL, to propose and test new descriptions")


def _checkup(shell: InteractiveShell, line: str) -> object:
    """Grade every tool and skill, and return the checkup.

    checkup = %checkup
    checkup.to_frame(), checkup["tool"], checkup.widget()
    """
    given = _parser.parse(line)
    return current(shell).checkup(given.due, cases=variable_or_text(shell, given.cases), model=given.model)


def register(shell: InteractiveShell) -> None:
    add_magic(shell, "checkup", _checkup, _parser)
