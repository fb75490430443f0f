"""``workbench prune``."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import click

from workbench.cli.common import echo_json, home_option, json_option, open_workbench


@click.command("prune")
@click.option("--older-than", required=True, metavar="WHEN", help="An age such as 90d, or a date.")
@click.option(
    "--archive",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the archive. Default: .workbench/archive.",
)
@click.option("--dry-run", is_flag=True, help="Only count what would go.")
@home_option
@json_option
def command(older_than: str, archive: Path | None, dry_run: bool, home: Path | None, as_json: bool) -> None:
    """Archive old traces as gzipped JSONL, then delete them from the store. import brings an archive back."""
    outcome = open_workbench(home).prune(older_than, archive=archive, dry_run=dry_run)
    if as_json:
        echo_json(asdict(outcome))
    else:
        click.echo(outcome)
