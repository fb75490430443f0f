"""``workbench tools``."""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli.common import echo_frame, home_option, json_option, open_workbench
from workbench.core.jsontext import dumps


@click.command("tools")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Write the catalog to this JSON file.")
@home_option
@json_option
def command(save: Path | None, home: Path | None, as_json: bool) -> None:
    """List the tools of the workspace's servers."""
    wb = open_workbench(home)
    for server in wb.servers.dropna(subset="error").itertuples():
        click.echo(f"{server.name} is {server.state}: {server.error}", err=True)
    if save:
        save.write_text(dumps({"tools": wb.tools.definitions()}, indent=True) + "\n", encoding="utf-8")
    frame = wb.tools.to_frame()
    if not as_json:
        frame = frame[["name", "effect"]].assign(description=frame["description"].str.split("\n").str[0])
    echo_frame(frame, as_json=as_json, empty=f"No tools. Servers are listed in {wb.workspace.servers_file}.")
