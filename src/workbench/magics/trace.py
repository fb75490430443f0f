"""``%trace``: the trace table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.core.errors import UsageError
from workbench.magics.common import Parser, add_magic, current

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

_parser = Parser("%trace")
_parser.add_argument(
    "id", nargs="?", metavar="ID", help="a trace's id or its start, or a variable with a trace or step"
)
_parser.add_argument("--all", action="store_true", help="every step in the store, newest first")
_parser.add_argument("--since", metavar="WHEN", help="every step from a date, a time, an age such as 7d, or 'now'")
_parser.add_argument("--until", metavar="WHEN", help="every step before a date, a time or an age")


def _trace(shell: InteractiveShell, line: str) -> object:
    """Show a trace's steps, or with no ID those of the latest trace. New steps appear as they happen.

    table = %trace --all
    table.to_frame()        # the rows as you have searched, filtered and sorted them
    """
    from workbench.core import clock
    from workbench.core.trace import Step, Trace
    from workbench.ui import kit
    from workbench.ui.trace_table import StepsTable, TraceTable

    arguments = _parser.parse(line)
    many = arguments.all or arguments.since or arguments.until
    if many and arguments.id:
        _parser.error("give either an ID, or --all, --since or --until")
    workbench = current(shell)
    zone = workbench.settings.timezone
    named = shell.user_ns.get(arguments.id)
    trace_id = named.id if isinstance(named, Trace) else named.trace_id if isinstance(named, Step) else arguments.id

    try:
        trace = None if many else workbench.trace(trace_id)
    except UsageError:
        if trace_id:
            raise
        # With no trace yet, the table waits for the first.
        trace = None
    table: StepsTable | TraceTable
    if trace:
        alone = trace.kind == "call" and not trace_id
        hint = kit.muted("A single call is a trace of its own. ", kit.code("%trace --all"), " shows every step.")
        table = TraceTable(trace, zone, note=hint if alone else None)
    else:
        since = clock.now() if arguments.since == "now" else clock.epoch(arguments.since, zone)
        table = StepsTable(workbench.store, zone, since, clock.epoch(arguments.until, zone))
    table.follow(workbench.gateway.listeners)
    return table


def register(shell: InteractiveShell) -> None:
    add_magic(shell, "trace", _trace, _parser)
