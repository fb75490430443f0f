"""``workbench checkup``."""

from __future__ import annotations

from pathlib import Path
from textwrap import fill

import click

from workbench.cli.common import echo_frame, home_option, json_option, open_workbench


@click.command("checkup")
@click.option("--due", is_flag=True, help="Make only the probes and reviews that are due. This is the one for cron.")
@click.option("--cases", type=click.Path(dir_okay=False, path_type=Path), help="Labelled requests.")
@click.option("--model", help="anthropic:MODEL or openai:MODEL, to propose and test new descriptions.")
@click.option("--gate", is_flag=True, help="Exit 1 when anything is red.")
@click.option("--accept-probe", metavar="TOOL", help="First make this tool's probes expect what it now returns.")
@click.option("--accept-change", metavar="TOOL", help="First accept the changes to this tool's definition and results.")
@click.option("--draft-probes", is_flag=True, help="First add probes to probes.yaml, from stored or trial calls.")
@home_option
@json_option
def command(
    due: bool,
    cases: Path | None,
    model: str | None,
    gate: bool,
    accept_probe: str | None,
    accept_change: str | None,
    draft_probes: bool,
    home: Path | None,
    as_json: bool,
) -> None:
    """Grade every tool and skill: green, yellow, red or unknown."""
    wb = open_workbench(home)
    if draft_probes:
        click.echo(f"Probes added to probes.yaml: {len(wb.draft_probes(save=True))}.", err=True)
    if accept_probe:
        wb.accept_probe(accept_probe)
    if accept_change:
        wb.accept_change(accept_change)
    checkup = wb.checkup(due, cases=cases, model=model)
    for note in checkup.notes:
        click.echo(note, err=True)
    if as_json:
        echo_frame(checkup.to_frame(), as_json=True)
    else:
        counts = ", ".join(f"{count} {grade}" for grade, count in checkup.counts.items() if count)
        examined = sum(bool(card.examined) for card in checkup.cards)
        click.echo(checkup.summary + f" ({counts}; {examined} examined now)" * bool(counts) + ".")
        for card in checkup.attention:
            click.echo(f"\n{card.grade:8}{card.tool}\n{_indented(card.reasons())}\n{_indented('→ ' + card.advice())}")
        for grade in ("unknown", "green"):
            if names := [card.tool for card in checkup.cards if card.grade == grade]:
                click.echo(f"\n{grade:8}{_indented(', '.join(names)).lstrip()}")
        if checkup.next_step:
            click.echo(f"\n{'Next:':8}{_indented(checkup.next_step).lstrip()}")
    click.get_current_context().exit(int(gate and checkup.counts["red"] > 0))


def _indented(text: str) -> str:
    return fill(text, 110, initial_indent=" " * 8, subsequent_indent=" " * 8, break_on_hyphens=False)
