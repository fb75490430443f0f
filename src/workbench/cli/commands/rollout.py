"""``workbench rollout``."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from workbench.cli.common import echo_frame, echo_json, home_option, json_option, open_workbench
from workbench.core.errors import UsageError
from workbench.core.terms import term

if TYPE_CHECKING:
    from workbench.rollouts.steering.rollout import Rollout

_reason_option = click.option("--reason", default="", help="Why, for the dossier.")


@click.group("rollout")
def command() -> None:
    """Replace, merge or retire tools, and undo it. ID is a rollout's id, or the name of one of its tools."""


@command.command("list")
@home_option
@json_option
def list_all(home: Path | None, as_json: bool) -> None:
    """List the rollouts."""
    echo_frame(open_workbench(home).rollouts(), as_json=as_json, empty="There are no rollouts.")


@command.command()
@click.argument("old", nargs=-1, required=True)
@click.argument("new")
@click.option("--maps", type=click.Path(dir_okay=False, path_type=Path), help="YAML: the maps under each OLD name.")
@click.option("--key", help="The argument that decides who gets the new tool.")
@click.option("--ignore", multiple=True, help="A field on which shadows are not compared.")
@_reason_option
@home_option
def start(
    old: tuple[str, ...],
    new: str,
    maps: Path | None,
    key: str | None,
    ignore: list[str],
    reason: str,
    home: Path | None,
) -> None:
    """Begin to replace one OLD tool with NEW, or to merge several into it."""
    from workbench.text.structured import read_yaml

    given = (read_yaml(maps) or {}) if maps else {}
    if not isinstance(given, dict) or set(given) - set(old):
        raise UsageError(f"The maps file must have each tool's maps under its name: {', '.join(old)}.")
    olds = {name: given.get(name) for name in old}
    _tell(open_workbench(home).merge(olds, new, key=key, ignore=ignore, reason=reason))


@command.command()
@click.argument("tool")
@_reason_option
@home_option
def retire(tool: str, reason: str, home: Path | None) -> None:
    """Hide a tool from models."""
    _tell(open_workbench(home).retire(tool, reason))


@command.command()
@click.argument("id")
@home_option
@json_option
def show(id: str, home: Path | None, as_json: bool) -> None:
    """Its stage and what speaks against the next. With --json, the whole dossier and the evidence."""
    rollout = open_workbench(home).rollout(id)
    if as_json:
        echo_json(rollout.dossier | {"evidence": asdict(rollout.evidence())})
    else:
        _tell(rollout, rollout.evidence().concerns)
        echo_frame(rollout.to_frame(), as_json=False)


@command.command()
@click.argument("id")
@home_option
def advance(id: str, home: Path | None) -> None:
    """Go to the next stage."""
    rollout = open_workbench(home).rollout(id)
    _tell(rollout, rollout._advance())


@command.command()
@click.argument("id")
@click.option("--rehearse", is_flag=True, help="Only check that it would work.")
@click.option("--force", is_flag=True, help="Roll back although the old tool is gone.")
@_reason_option
@home_option
def back(id: str, rehearse: bool, force: bool, reason: str, home: Path | None) -> None:
    """Roll back, or restore a retired tool."""
    rollout = open_workbench(home).rollout(id)
    if rehearse:
        click.echo(" ".join(["A rollback would work.", *rollout.rehearse()]))
    else:
        _tell(rollout.rollback(reason, force=force))


def _tell(rollout: Rollout, concerns: list[str] | None = None) -> None:
    click.echo(f"{repr(rollout).strip('<>').removesuffix(rollout.stage)}{term(rollout.stage)}")
    for concern in concerns or ():
        click.echo(f"Warning: {concern}", err=True)
