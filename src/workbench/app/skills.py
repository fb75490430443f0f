"""Running skills, on one input or on a table of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.app.runtime import WithRuntime
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json
from workbench.core.trace import Trace

if TYPE_CHECKING:
    import pandas as pd

    from workbench.tables.read import Table

MAX_CONCURRENCY = 256


class SkillsApi(WithRuntime):
    @property
    def skills(self) -> pd.DataFrame:
        """A row a skill: name, description, input (its schema), and source ("workspace", or its servers)."""
        import pandas as pd

        skills = self.loop.run(self._agent.library.load)
        rows = [
            (each.name, each.description, each.input, ", ".join(sorted(skills.servers.get(each.name, ["workspace"]))))
            for each in skills
        ]
        return pd.DataFrame(rows, columns=["name", "description", "input", "source"])

    def run(self, skill: str, input: Json | None = None, *, model: str | None = None) -> Trace:
        """Run a skill's steps. ``model`` is for its model steps, which the local planner skips."""
        skills = self.loop.run(self._agent.library.load)
        return self.loop.run(self._agent.run_skill, skills, skill, input or {}, self._runtime.model_name(model), {}, {})

    def batch(
        self,
        skill: str,
        rows: Table,
        *,
        model: str | None = None,
        concurrency: int = 8,
        fresh: bool = False,
        progress: bool = True,
        scheduler: object = None,
    ) -> pd.DataFrame:
        """Run a skill on each row of a file or DataFrame, and return the rows with their outcomes.

        After an interruption, the same call goes on where it stopped. No write is repeated, also when a finished
        batch is run again within 12 hours; ``fresh=True`` forgets the earlier runs of these rows.
        ``scheduler`` is a Dask client or address; each of its workers then has ``concurrency`` rows under way.
        """
        from tqdm.auto import tqdm

        from workbench.agent.batch import Batch
        from workbench.agent.batch_rows import outcomes_frame, read_items

        if not 1 <= concurrency <= MAX_CONCURRENCY:
            raise UsageError(f"concurrency must be from 1 to {MAX_CONCURRENCY}, not {concurrency}.")
        skills, model_name = self.loop.run(self._agent.library.load), self._runtime.model_name(model)
        items = read_items(rows, skills[skill])

        async def run_row(given: Json, memo: Json, trace_id: str) -> Trace:
            return await self._agent.run_skill(skills, skill, given, model_name, memo, {"id": trace_id})

        batch = Batch(self.gateway, skills[skill], run_row, fresh=fresh)
        with tqdm(total=len(items), desc=skill, unit="row", leave=False, disable=None if progress else True) as bar:
            if scheduler is not None:
                from workbench.app.cluster.batch import run_on

                run_on(scheduler, self, batch, items, model_name, concurrency, bar.update)
                return outcomes_frame(items)
            work = self.loop.submit(batch.run, items, concurrency, bar.update)
            try:
                work.result()
            except KeyboardInterrupt:
                # Letting the rows under way end leaves no write in doubt. A second interrupt cancels them.
                batch.stopping = True
                try:
                    work.result()
                finally:
                    work.cancel()
                raise
        return outcomes_frame(items)
