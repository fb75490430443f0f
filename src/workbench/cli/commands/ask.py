"""``workbench ask``."""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli.common import home_option, json_object, json_option, open_workbench
from workbench.cli.outcomes import finish_with_trace


@click.command("ask")
@click.argument("request")
@click.option("--model", help="local (the default), anthropic:MODEL or openai:MODEL.")
@click.option("--skill", help="Use this skill and its tools only.")
@click.option("--after", metavar="TRACE", help="Go on with this trace's conversation.")
@click.option("--bind", metavar="JSON", help="Arguments that the model cannot set.")
@home_option
@json_option
def command(
    request: str,
    model: str | None,
    skill: str | None,
    after: str | None,
    bind: str | None,
    home: Path | None,
    as_json: bool,
) -> None:
    """Have the agent carry out a request. A call that needs approval leaves the run waiting for "resume"."""
    trace = open_workbench(home).ask(request, model, skill, after=after, bind=json_object(bind))
    finish_with_trace(trace, as_json=as_json)
