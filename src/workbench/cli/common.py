"""The options and the printing that commands share."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any
from unicodedata import east_asian_width

import click

from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.startup import collection_paused
from workbench.core.terms import term

if TYPE_CHECKING:
    import pandas as pd

    from workbench.app import Workbench

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    help="The workspace. Default: WORKBENCH_HOME, else the nearest workspace upward, else here.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_WIDTH = 110
_CODED = ("status", "stage", "verdict", "change")
_READING = ("checkup", "due", "export", "findings", "problems", "prune", "report", "serve", "tools", "verify", "writes")


def open_workbench(home: Path | None) -> Workbench:
    """A workbench that closes when the command ends."""
    with collection_paused():
        from workbench.app import Workbench

    context = click.get_current_context()
    workbench = context.with_resource(Workbench(home))
    if context.info_name in _READING and not context.params.get("as_json") and not workbench.home.exists():
        # A scheduled job with a mistyped folder would otherwise pass every check, on an empty store.
        click.echo(f"Warning: {workbench.home} does not exist, so this is a new, empty workspace.", err=True)
    return workbench


def json_object(text: str | None, what: str = "The arguments") -> Json:
    """A JSON object given on the command line; empty when there is none."""
    try:
        value = loads(text or "{}")
    except ValueError as error:
        raise UsageError(f'{what} are not JSON ({error}). Write them like \'{{"name": "value"}}\'.') from error
    if not isinstance(value, dict):
        raise UsageError(f'{what} must be a JSON object, like \'{{"name": "value"}}\'.')
    return value


def echo_json(value: Any) -> None:
    click.echo(dumps(value, indent=True))


def echo_summary(summary: str) -> None:
    """A report's conclusion, wrapped to be read in a terminal."""
    for line in summary.splitlines():
        number = re.match(r"\d+\. ", line)
        lines = fill(line, _WIDTH, subsequent_indent=" " * (number.end() if number else 0), break_on_hyphens=False)
        click.echo("\n" * line.startswith("1. ") + lines)


def echo_frame(frame: pd.DataFrame, *, as_json: bool, empty: str = "Nothing to show.") -> None:
    """A table for a person, or a JSON list of rows."""
    if as_json:
        echo_json(loads(frame.to_json(orient="records", date_format="iso", default_handler=str)))
    elif frame.empty:
        click.echo(empty)
    else:
        columns = [[str(name).replace("_", " "), *_in_words(cells)] for name, cells in frame.items()]
        widths = [max(map(_width, column)) for column in columns]
        for row in zip(*columns, strict=True):
            cells = (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
            click.echo("  ".join(cells).rstrip())


def _in_words(cells: pd.Series[Any]) -> Iterator[str]:
    from workbench.text.prose import printable

    for cell, missing in zip(cells, cells.isna(), strict=True):
        if missing:
            yield ""
        elif isinstance(cell, datetime | float):
            yield f"{cell:%Y-%m-%d %H:%M}" if isinstance(cell, datetime) else f"{cell:.6g}"
        else:
            text = term(str(cell)) if cells.name in _CODED else " ".join(printable(str(cell)).split())
            yield text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"


def _width(text: str) -> int:
    return sum(1 + (east_asian_width(character) in "WF") for character in text)
