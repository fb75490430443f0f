"""``workbench problems``."""

from __future__ import annotations

from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING

import click

from workbench.cli.common import echo_frame, echo_json, home_option, json_option, open_workbench
from workbench.core.errors import UsageError
from workbench.core.rates import counted

if TYPE_CHECKING:
    from workbench.problems.listing import Problems

_FILE = click.Path(dir_okay=False, path_type=Path)
_MOST_SHOWN = 20


@click.command("problems")
@click.argument("problem_id", metavar="[ID]", required=False)
@click.option("--since", metavar="WHEN", help="From a date, a time, or an age such as 7d.")
@click.option("--until", metavar="WHEN", help="Before a date, a time or an age.")
@click.option("--agent", help="Only this agent's conversations.")
@click.option("--version", help="Only this version's.")
@click.option("--all", "everything", is_flag=True, help="List every problem, also the fixed and ignored ones.")
@click.option("--judge", metavar="MODEL", help="First have this model rate a random sample of conversations.")
@click.option("--gate", is_flag=True, help="Exit 1 when a fixed problem has come back.")
@click.option("--mark", type=click.Choice(["fixed", "ignored", "open"]), help="With an ID: set its status.")
@click.option("--note", default="", help="With an ID: add a note.")
@click.option("--cases", type=_FILE, help="With an ID: add its examples to this .jsonl file of cases.")
@home_option
@json_option
def command(
    problem_id: str | None,
    since: str | None,
    until: str | None,
    agent: str | None,
    version: str | None,
    everything: bool,
    judge: str | None,
    gate: bool,
    mark: str | None,
    note: str,
    cases: Path | None,
    home: Path | None,
    as_json: bool,
) -> None:
    """Say why runs fail, grouped by cause. With an ID, print that problem as a Markdown bug report."""
    if not problem_id and (mark or note or cases):
        raise UsageError("Name the problem, as in: workbench problems p-1a2b3c4d --mark fixed")
    wb = open_workbench(home)
    if judge:
        judged = wb.judge(judge, since, until, agent=agent, version=version)
        click.echo(repr(judged), err=True)
        if judged.errors and not judged.asked:
            click.get_current_context().exit(1)
    if not problem_id:
        problems = wb.problems(since, until, agent=agent, version=version)
        for warning in problems.warnings:
            click.echo(f"Warning: {warning}", err=True)
        echo_frame(problems.to_frame(), as_json=True) if as_json else _echo_list(problems, everything)
        click.get_current_context().exit(int(gate and any(each.status == "regressed" for each in problems)))
    if mark:
        wb.mark_problem(problem_id, mark, note=note)
    elif note:
        wb.annotate_problem(problem_id, note)
    filtered = since or until or agent or version
    problem = (
        wb.problems(since, until, agent=agent, version=version)[problem_id] if filtered else wb.problem(problem_id)
    )
    if cases:
        click.echo(f"{cases} has {counted(len(problem.to_cases(cases)), 'case')} of {problem.id}.", err=as_json)
    if as_json:
        echo_json(problem.to_dict())
    elif mark or note:
        click.echo(f"{problem.id} is {problem.status}: {problem.title}")
    elif not cases:
        click.echo(problem.bug_report(), nl=False)
    click.get_current_context().exit(int(gate and problem.status == "regressed"))


def _echo_list(problems: Problems, everything: bool) -> None:
    from workbench.text.prose import printable

    def echo(text: str, first: str = "", rest: str = "") -> None:
        click.echo(fill(printable(text), 110, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False))

    echo(problems.summary())
    shown = list(problems) if everything else problems.active[:_MOST_SHOWN]
    for group in (shown, problems.notes):
        click.echo("\n" * bool(group), nl=False)
        for each in group:
            lead = f"{each.id}  {'note' if each.is_note else each.status:9}  " + "↳ " * bool(each.follows)
            echo(f"{each.sentence()} {each.since_the_fix()}", lead, " " * len(lead))
    if left := len(problems) - len(shown):
        click.echo(f"\n--all lists {left:,} more.")
    for line in (*problems.success_rate.sentences(), *problems.about_traits()):
        click.echo()
        echo(line)
    if shown:
        click.echo(f"\nFor one problem's examples and what to try: workbench problems {shown[0].id}")
