"""``workbench init``."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path

import click

from workbench.cli.common import echo_json, json_option
from workbench.core.rates import counted

_FOLDER = click.Path(file_okay=False, path_type=Path)


_NEXT = """
Next, in {home}:
  workbench receive --http 4318                   record a running agent, through OpenTelemetry
  workbench import runs.json --outcome FIELD      or read its logs
  workbench problems                              see why it fails
  workbench report weekly-audit                   see how it did
  jupyter lab notebooks/01_first_trace.ipynb      or call the servers in mcp.json from a notebook"""


@click.command("init")
@click.argument("folder", required=False, type=_FOLDER)
@click.option("--home", type=_FOLDER, help="The same as FOLDER. Default: WORKBENCH_HOME, else here.")
@click.option(
    "--from",
    "host_config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Adopt the servers in a config of Claude Desktop, Claude Code, Cursor or VS Code.",
)
@json_option
def command(folder: Path | None, home: Path | None, host_config: Path | None, as_json: bool) -> None:
    """Write a starter workspace with the notebooks. Run it again to draft effects for new tools."""
    from workbench.app.starter import start

    started = start(folder or home or Path(os.environ.get("WORKBENCH_HOME") or "."), host_config)
    if as_json:
        echo_json(asdict(started) | {"home": str(started.home)})
        return
    click.echo(f"The workspace is {started.home}. Wrote {counted(len(started.written), 'new file')}.")
    if started.drafted:
        click.echo(f"Drafted effects for {counted(started.drafted, 'tool')} in workbench.toml. Review them.")
    for problem in started.problems:
        click.echo(f"Warning: {problem}", err=True)
    if started.entry:
        click.echo(f"Adopted {', '.join(started.adopted) or 'nothing'}.")
        click.echo("To record the host's calls, put this in its config in place of those servers:\n")
        echo_json(started.entry)
    click.echo(_NEXT.format(home=started.home))
