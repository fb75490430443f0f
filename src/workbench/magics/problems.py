"""``%problems``: why runs fail, by cause."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.magics.common import Parser, add_magic, current

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

_parser = Parser("%problems")
_parser.add_argument("id", nargs="?", help="show one problem, or with --review rate its conversations")
_parser.add_argument("--review", action="store_true", help="rate a random sample of conversations")
_parser.add_argument("--overlap", type=float, metavar="SHARE", help="the review's share that two people rate, as 0.2")
_parser.add_argument("--disputed", action="store_true", help="settle the conversations on which people disagree")
_parser.add_argument("--since", metavar="WHEN", help="from a date, a time, or an age such as 7d")
_parser.add_argument("--until", metavar="WHEN", help="before a date, a time or an age")
_parser.add_argument("--agent", help="only this agent's conversations")
_parser.add_argument("--version", help="only this version's")


def _problems(shell: InteractiveShell, line: str) -> object:
    """Find why runs fail, grouped by cause and ranked by the harm done.

    explorer = %problems --since 7d
    explorer.to_frame()
    %problems --review
    """
    given, workbench = vars(_parser.parse(line)), current(shell)
    problem = given.pop("id")
    overlap, disputed = given.pop("overlap"), given.pop("disputed")
    if given.pop("review") or disputed or overlap is not None:
        return workbench.review(**given, problem=problem, overlap=overlap, disputed=disputed)
    if problem:
        return workbench.problems(**given)[problem] if any(given.values()) else workbench.problem(problem)
    return workbench.explore_problems(**given)


def register(shell: InteractiveShell) -> None:
    add_magic(shell, "problems", _problems, _parser)
