"""``workbench import``."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import click

from workbench.cli.common import echo_json, home_option, json_option, open_workbench
from workbench.core.errors import UsageError


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--strict", is_flag=True, help="Exit 1 if any record was bad. The others still load.")
@home_option
@json_option
def command(files: tuple[Path, ...], strict: bool, home: Path | None, as_json: bool) -> None:
    """Add the traces in FILES: trace JSONL, OTLP JSON, Anthropic transcripts or audit packs. A repeat adds nothing."""
    from workbench.exchange.importing import Imported

    workbench, total, refusals = open_workbench(home), Imported(), []
    for file in files:
        try:
            outcome = workbench.import_traces(file)
        except UsageError as error:
            if len(files) == 1:
                raise
            refusals.append(str(error))
            continue
        total = Imported(**{name: getattr(total, name) + value for name, value in asdict(outcome).items()})
        if not as_json:
            click.echo(f"{file.name}: {outcome}" if len(files) > 1 else outcome)
    if as_json:
        echo_json(asdict(total))
    if refusals:
        raise UsageError("\n".join(refusals))
    click.get_current_context().exit(int(strict and total.bad > 0))
