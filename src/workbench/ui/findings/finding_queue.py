"""The findings explorer as a queue: each person is handed different findings, and sees no verdict but their own."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import TYPE_CHECKING, Any

from workbench.config.person import current_person
from workbench.config.review import ReviewSettings
from workbench.core.errors import UsageError
from workbench.core.finding import Finding, Verdict
from workbench.core.opinions import Opinions
from workbench.core.rates import counted, percent
from workbench.store.database import Store
from workbench.store.findings import Findings, findings_frame
from workbench.store.review_queue import ReviewQueue
from workbench.store.verdicts import Verdicts
from workbench.ui import kit
from workbench.ui.findings import finding_card
from workbench.ui.findings.finding_explorer import PAGE_SIZE, FindingExplorer, StoredFindings
from workbench.ui.widgets.actions import Click
from workbench.ui.widgets.paging import PageRow, Query

if TYPE_CHECKING:
    import pandas as pd


class HandedFindings(StoredFindings):
    """The rows are those handed to this person so far, in that order, so that none ever moves."""

    columns = tuple(replace(column, sortable=False) for column in finding_card.COLUMNS)

    def open(self, filters: Mapping[str, str], settings: ReviewSettings) -> None:
        wanted = {"needs_review" if name == "state" else name: value for name, value in filters.items()}
        self._wanted, self.person = self.selection(Query(filters=wanted)), current_person()
        self.queue = ReviewQueue(self._store, "findings", self.person, settings, self._raters)
        self.handed: list[str] = []
        self.deal()

    def deal(self) -> None:
        """Fill the last page, or else hand out a new one."""
        waiting = self.waiting()
        taken = self.queue.take(self.queue.own_first(waiting), PAGE_SIZE - len(self.handed) % PAGE_SIZE)
        self.handed, self.left = [*self.handed, *taken], len(waiting) - len(taken)

    def waiting(self) -> list[str]:
        """Those that could be handed to this person next."""
        handed, found = set(self.handed), self.pages.undisputed(self._wanted)
        wanted = {key: judged for key, judged in found if not judged or self.queue.rated_twice(key)}
        raters = self._raters([key for key, judged in wanted.items() if judged])
        return [key for key in self.queue.open_among(wanted, raters) if key not in handed]

    def to_judge(self, ids: Sequence[str]) -> list[str]:
        """Those of these that still need this person's verdict."""
        return list(self.queue.open_among(ids, self._raters(ids)))

    def rows(self, query: Query, offset: int, limit: int) -> tuple[list[PageRow], int]:
        ids = self.handed[offset : offset + limit]
        needed, history, rows = self.to_judge(ids), Verdicts(self._store).history(ids), []
        for each in self.blind(ids):
            cells = finding_card.cells(each)
            if not each.verdict and each.id not in needed:
                cells[-1] = kit.muted("Passed to a colleague")
            own = [change for change in history.get(each.id, ()) if change.person == self.person]
            card = finding_card.card(each, self._zone, own, blind=True)
            rows.append(PageRow(each.id, cells, card, {"note": each.note}))
        return rows, len(self.handed)

    def frame(self, query: Query) -> pd.DataFrame:
        return findings_frame(self.blind(self.handed))

    def blind(self, ids: Sequence[str]) -> list[Finding]:
        """The findings with this person's verdict and note, and nobody else's."""
        said, me = Verdicts(self._store).opinions(ids), self.person
        return [
            replace(
                each,
                verdict=said[each.id].own.get(me),
                note=said[each.id].notes.get(me, ""),
                verdict_by="",
                disputed=False,
            )
            for each in Findings(self._store).among(ids)
        ]

    def _raters(self, ids: Sequence[str]) -> dict[str, Collection[str] | None]:
        def raters(said: Opinions) -> Collection[str] | None:
            return None if said.settled_by is not None or "" in said.standing else said.standing.keys()

        return {key: raters(said) for key, said in Verdicts(self._store).opinions(ids).items()}


class FindingQueue(FindingExplorer):
    """``to_frame()`` and ``export(path)`` give the findings that were handed to you, with your own verdicts."""

    source: HandedFindings
    _source_type = HandedFindings

    def __init__(
        self,
        store: Store,
        zone: tzinfo,
        since: float | None,
        until: float | None,
        filters: Mapping[str, str],
        server: str | None,
        settings: ReviewSettings,
    ) -> None:
        if filters.get("state") == "disputed":
            raise UsageError("A queue hides what others said, so it cannot show what is disputed. Ask for one of them.")
        self._settings = settings
        super().__init__(store, zone, since, until, filters, server)

    def __repr__(self) -> str:
        return f"<Queue of findings: {len(self.source.handed):,} handed to {self.source.person}>"

    def to_frame(self) -> pd.DataFrame:
        ticked = self.selected and not self.everything
        return findings_frame(self.source.blind(self.selected if ticked else self.source.handed))

    def catch_up(self) -> None:
        self.source.left = len(self.source.waiting())
        super().catch_up()

    def _first_traits(self, source: Any, filters: Mapping[str, str]) -> dict[str, Any]:
        source.open(filters, self._settings)
        self._filters = [f"{name}: {kit.term(value) if name == 'state' else value}" for name, value in filters.items()]
        return {"blind": True}

    def _count(self) -> None:
        source = self.source
        mine = len(source.to_judge(source.handed))
        holders = [person for people in source.queue.holders().values() for person in people if person != source.person]
        if mine:
            title = f"{counted(mine, 'finding')} for you to judge"
        else:
            title = f"Press More for {counted(source.left, 'finding')}" if source.left else "None is left for you"
        self.overview = str(
            kit.headline(
                title,
                f"{source.person}'s queue",
                f"{source.left:,} more wait" + "s" * (source.left == 1) if mine and source.left else None,
                f"{len(holders):,} with {', '.join(sorted(set(holders)))}" if holders else None,
                f"{percent(self._settings.overlap)} are judged twice" if self._settings.overlap else None,
                *self._filters,
            )
        )

    def _verdict(self, finding_id: str) -> object:
        return [each.verdict for each in self.source.blind([finding_id])]

    def _targets(self, click: Click) -> list[str]:
        return self.source.handed if "all" in click.values else click.ids

    def _judge(self, verdict: Verdict | None, click: Click) -> str:
        source, ids = self.source, self._targets(click)
        with self._store.transaction():
            self._done.append(Verdicts(self._store).label(ids, verdict, click.values.get("note")))
            source.queue.done(ids)
        if verdict and (source.handed[-1] in ids or not source.to_judge(source.handed[-PAGE_SIZE:])):
            source.deal()
        return self._said(verdict, ids)

    def _refresh(self, _: Click) -> str:
        before = len(self.source.handed)
        self.source.deal()
        if len(self.source.handed) == before:
            return "No more are waiting."
        self.query = {"offset": before}
        return f"You were handed {counted(len(self.source.handed) - before, 'more finding')}."

    def _redraw(self) -> None:
        # Whatever the person does keeps the page in their hands, and takes back one whose verdict was undone.
        self.source.queue.take([row["id"] for row in self.page["rows"]], PAGE_SIZE)
        super()._redraw()

    def _give_back(self) -> None:
        self.source.queue.give_back(self.source.handed)
