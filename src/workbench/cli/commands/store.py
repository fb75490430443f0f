"""``workbench store``."""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli.common import home_option, open_workbench
from workbench.config.key import KEY_VARIABLE, workspace_key
from workbench.config.person import current_person
from workbench.config.store import STORE_VARIABLE
from workbench.config.workspace import Workspace


@click.group("store")
def command() -> None:
    """Set up a store that a team shares, in PostgreSQL."""


@command.command("show")
@home_option
def show(home: Path | None) -> None:
    """Say which store this workspace uses and as whom, or why it cannot."""
    click.echo(f"Using {open_workbench(home).store_address} as {current_person()}.")


@command.command("key")
@home_option
def key(home: Path | None) -> None:
    """Print this workspace's key, for WORKBENCH_KEY. A new workspace gets a new one."""
    click.echo(workspace_key(Workspace.find(home)).hex())


@command.command("copy")
@click.argument("url", required=False)
@click.option("--back", is_flag=True, help="Copy from the database into this workspace's file.")
@click.option("--replace", is_flag=True, help="With --back, set aside a file that has traces.")
@home_option
def copy(url: str | None, back: bool, replace: bool, home: Path | None) -> None:
    """Copy this workspace's store into the empty database at URL, or back. If it is cut short, run it again.

    URL is by default that of WORKBENCH_STORE or [store] url.
    """
    click.echo(repr(open_workbench(home).copy_store(url, back=back, replace=replace)))
    if back:
        click.echo(f"To use the file, unset {STORE_VARIABLE} and remove [store] url.")
    else:
        click.echo(
            f"To use it, set {STORE_VARIABLE} to its URL, and {KEY_VARIABLE} to what workbench store key prints."
        )
