"""``workbench run``."""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli.common import home_option, json_object, json_option, open_workbench
from workbench.cli.outcomes import finish_with_trace


@click.command("run")
@click.argument("skill")
@click.argument("given", metavar="[INPUT]", required=False)
@click.option("--model", help="The model for the skill's model steps.")
@home_option
@json_option
def command(skill: str, given: str | None, model: str | None, home: Path | None, as_json: bool) -> None:
    """Run a skill, with INPUT as a JSON object."""
    skill_input = json_object(given, "The inputs")
    finish_with_trace(open_workbench(home).run(skill, skill_input, model=model), as_json=as_json)
