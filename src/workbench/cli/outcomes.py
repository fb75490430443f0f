"""Printing a step or a trace, and exiting by how it ended."""

from __future__ import annotations

import click

from workbench.cli.common import echo_json
from workbench.core.terms import term
from workbench.core.trace import Step, Trace

_MOST_SAID = 240


def finish_with_step(step: Step, *, as_json: bool) -> None:
    if as_json:
        echo_json(step.to_dict())
    elif not step.ok:
        click.echo(f"{term(step.error_kind or step.status).capitalize()}: {step.error}", err=True)
    elif isinstance(step.result, str):
        click.echo(step.result)
    else:
        echo_json(step.result)
    if step.error_kind == "awaiting_approval" and not as_json:
        click.echo(f"To go on: workbench resume {step.trace_id[:8]} --approve", err=True)
    click.get_current_context().exit(0 if step.ok else 1)


def finish_with_trace(trace: Trace, *, as_json: bool) -> None:
    if as_json:
        echo_json(trace.to_dict())
    else:
        for step in (trace.stored or trace).steps:
            said = step.error or (step.result if step.kind == "note" else "")
            line = " ".join(str(said).split())
            line = line if len(line) <= _MOST_SAID else line[:_MOST_SAID] + "…"
            click.echo(
                f"{step.step:>3}  {term(step.status):<8} {step.tool or term(step.kind)}  {line}".rstrip(), err=True
            )
        click.echo(trace.answer or "")
        click.echo(f"Trace {trace.id[:8]}: {term(trace.status)}.", err=True)
        if trace.status == "awaiting_approval":
            click.echo("To see its calls: workbench resume", err=True)
            click.echo(f"To go on: workbench resume {trace.id[:8]} --approve", err=True)
        elif trace.status == "needs_input" and trace.steps and trace.steps[-1].detail.get("choices"):
            click.echo(f"To go on: workbench resume {trace.id[:8]} --input NUMBER", err=True)
        elif trace.status == "needs_input" and all(step.detail.get("planned", True) for step in trace.steps):
            click.echo(f"To go on: workbench resume {trace.id[:8]} --input 'YOUR ANSWER'", err=True)
    click.get_current_context().exit(0 if trace.status == "completed" else 1)
