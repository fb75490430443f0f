"""``workbench resume``."""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli.common import echo_json, home_option, json_object, json_option, open_workbench
from workbench.cli.outcomes import finish_with_trace
from workbench.core.errors import UsageError
from workbench.core.jsontext import dumps


@click.command("resume")
@click.argument("trace", required=False)
@click.option("--approve/--reject", default=None, help="Decide on the calls that wait.")
@click.option("--reason", default="", help="Why, for the model and the record.")
@click.option("--input", "given", help="What was missing, as a JSON object or in words.")
@click.option("--stop", is_flag=True, help="End the run instead.")
@home_option
@json_option
def command(
    trace: str | None,
    approve: bool | None,
    reason: str,
    given: str | None,
    stop: bool,
    home: Path | None,
    as_json: bool,
) -> None:
    """Go on with a run that waits. With no TRACE, list the calls that await approval, with their exact arguments."""
    if stop and (approve is not None or given):
        raise UsageError("--stop ends the run, so it takes no --approve, --reject or --input.")
    workbench = open_workbench(home)
    if trace is None:
        if approve is not None or given or stop:
            raise UsageError("Name the TRACE. With no options, this command lists those that wait.")
        waiting = workbench.approvals().to_dict("records")
        lines = [f"{each['trace_id'][:8]}  {each['tool']}  {dumps(each['arguments'])}" for each in waiting]
        if as_json:
            echo_json(waiting)
        else:
            click.echo("\n".join(lines) or "Nothing awaits approval.")
    elif stop:
        stopped = workbench.stop(trace)
        echo_json(stopped.to_dict()) if as_json else click.echo(f"Trace {stopped.id[:8]} is stopped.")
    else:
        more = json_object(given, "The inputs") if given and given.lstrip().startswith("{") else given
        finish_with_trace(workbench.resume(trace, approve, reason=reason, input=more), as_json=as_json)
