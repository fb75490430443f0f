"""Running skills, on one input or on a table of them."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from workbench.app.services import Services
from workbench.core.display import in_notebook
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, loads
from workbench.core.trace import Trace, timestamps

if TYPE_CHECKING:
    import pandas as pd

    from workbench.skills.batch import Batch, RunRow
    from workbench.skills.batch_columns import ColumnMap
    from workbench.tables.read import Table

MAX_CONCURRENCY = 256


def skills(services: Services) -> pd.DataFrame:
    import pandas as pd

    skills = services.skills()
    rows = [
        (each.name, each.description, each.input, ", ".join(sorted(skills.servers.get(each.name, ["workspace"]))))
        for each in skills
    ]
    return pd.DataFrame(rows, columns=["name", "description", "input", "source"])


def run(services: Services, skill: str, input: Json | None, *, model: str | None) -> Trace:
    skills = services.skills()
    return services.loop.run(
        services.agent.run_skill, skills, skill, input or {}, services.runtime.model_name(model), {}
    )


def batch(
    services: Services,
    skill: str,
    rows: Table,
    *,
    model: str | None,
    concurrency: int,
    fresh: bool,
    progress: bool,
    scheduler: object,
    columns: ColumnMap | None,
) -> pd.DataFrame:
    from tqdm.auto import tqdm

    from workbench.skills.batch import Batch
    from workbench.skills.batch_columns import read_table
    from workbench.skills.batch_rows import items_of, outcomes_frame
    from workbench.skills.holders import holding
    from workbench.skills.ledger import Ledger

    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise UsageError(f"concurrency must be from 1 to {MAX_CONCURRENCY}, not {concurrency}.")
    skills, model_name = services.skills(), services.runtime.model_name(model)
    reading = read_table(rows, skills[skill], columns or {})
    if progress or reading.unread:
        # A notebook shows standard error as an alarm, and a script's standard output may be its result.
        tqdm.write(str(reading), file=sys.stdout if in_notebook() else sys.stderr)
    items = items_of(reading, skills[skill])

    ledger = Ledger(services.store)

    async def run_row(given: Json, trace_id: str) -> Trace:
        return await services.agent.run_skill(skills, skill, given, model_name, {"id": trace_id}, ledger)

    bar = tqdm(total=len(items), desc=skill, unit="row", leave=False, disable=None if progress else True)
    with bar, holding() as holder:
        batch = Batch(services.gateway, ledger, skills[skill], holder, bar.update)
        batch.add(items, fresh=fresh)
        if scheduler is None:
            _run_here(services, batch, run_row, concurrency)
        else:
            from workbench.app.cluster.batch import run_on

            run_on(scheduler, services, batch, model_name, concurrency)
    return outcomes_frame(items, reading)


def _run_here(services: Services, batch: Batch, run_row: RunRow, concurrency: int) -> None:
    work = services.loop.submit(batch.run, run_row, concurrency)
    try:
        work.result()
    except KeyboardInterrupt:
        # Letting the rows under way end leaves no write in doubt. A second interrupt cancels them.
        batch.stopping = True
        try:
            work.result()
        except KeyboardInterrupt as again:
            again.add_note("Writes that were under way: sent; outcome unknown. wb.unknown_writes() lists them.")
            raise
        finally:
            work.cancel()
        raise


def unknown_writes(services: Services) -> pd.DataFrame:
    import pandas as pd

    from workbench.skills.ledger import Ledger

    entries = Ledger(services.store).unknown()
    rows = [(each.id, each.tool, loads(each.arguments), each.sent_at, each.trace_id, each.step) for each in entries]
    frame = pd.DataFrame(rows, columns=["id", "tool", "arguments", "sent_at", "trace_id", "step"])
    return frame.assign(sent_at=timestamps(frame["sent_at"]))


def settle_write(services: Services, id: str, made: bool, result: object) -> None:
    from workbench.skills.ledger import Ledger

    # Any text is true, also "no".
    if made not in (True, False):
        raise UsageError(f"made must be True or False, not {made!r}.")
    Ledger(services.store).decide(str(id).strip(), bool(made), result)
