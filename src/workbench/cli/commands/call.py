"""``workbench call``."""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli.common import home_option, json_object, json_option, open_workbench
from workbench.cli.outcomes import finish_with_step


@click.command("call")
@click.argument("tool")
@click.argument("arguments", required=False)
@click.option("--timeout", type=float, help="Seconds to wait, in place of the tool's own limit.")
@home_option
@json_option
def command(tool: str, arguments: str | None, timeout: float | None, home: Path | None, as_json: bool) -> None:
    """Call one tool, with ARGUMENTS as a JSON object, and record the call."""
    given = json_object(arguments)
    finish_with_step(open_workbench(home).call(tool, given, timeout), as_json=as_json)
