"""``workbench verify``."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import click

from workbench.cli.common import echo_json, home_option, json_option, open_workbench
from workbench.core.rates import counted

_MOST_SHOWN = 200


@click.command("verify")
@home_option
@json_option
def command(home: Path | None, as_json: bool) -> None:
    """Check that no recorded step was edited or removed."""
    outcome = open_workbench(home).verify()
    if as_json:
        echo_json({"ok": outcome.ok, **asdict(outcome)})
    elif outcome.ok:
        click.echo(f"Intact: {counted(outcome.steps, 'step')} in {counted(outcome.traces, 'trace')}.")
        click.echo(f"Digest: {outcome.digest}")
    else:
        click.echo(f"{counted(len(outcome.problems), 'problem')} in {counted(outcome.traces, 'trace')}:")
        for problem in outcome.problems[:_MOST_SHOWN]:
            click.echo(f"  {problem}")
    click.get_current_context().exit(0 if outcome.ok else 1)
