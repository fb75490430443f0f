"""``workbench audit-pack``."""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli.common import home_option, open_workbench


@click.command("audit-pack")
@click.argument("trace", required=False)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The HTML file. Default: in reports/.")
@home_option
def command(trace: str | None, out: Path | None, home: Path | None) -> None:
    """Write a trace, by default the latest, as one file that can be read, verified and replayed anywhere."""
    click.echo(open_workbench(home).audit_pack(trace, out))
