"""Reviewing together: queues, disagreements and agreement."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from workbench.app.problems import bring_up_to_date, problems
from workbench.app.services import Services
from workbench.app.views import following
from workbench.config.person import current_person
from workbench.config.review import ReviewSettings
from workbench.core.errors import UsageError
from workbench.problems import disagreements
from workbench.problems.agreement import agreement
from workbench.problems.review import Kind, Review
from workbench.store.conversations import Among

if TYPE_CHECKING:
    import pandas as pd

    from workbench.ui.problems.reviewer import Reviewer


def agreement_of(services: Services, wanted: Among, about: str | None) -> pd.DataFrame:
    bring_up_to_date(services)
    return agreement(services.store, wanted, about)


def disagreements_in(services: Services, wanted: Among) -> pd.DataFrame:
    bring_up_to_date(services)
    return disagreements.disagreements_frame(disagreements.disagreements(services.store, wanted))


def settle(services: Services, ids: str | Iterable[str], word: str | None, note: str | None) -> None:
    listed = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    disagreements.settle(services.store, list(map(str, listed)), word, note)


def sharing(services: Services, overlap: float | None) -> ReviewSettings:
    given = services.settings.section("review", ReviewSettings)
    if overlap is not None and not (isinstance(overlap, int | float) and 0 <= overlap <= 1):
        raise UsageError(f"overlap is the share that two people rate, from 0 to 1, such as 0.2, not {overlap!r}.")
    return given if overlap is None else given.model_copy(update={"overlap": overlap})


def reviewer(services: Services, wanted: Among, problem: object, disputed: bool, overlap: float | None) -> Reviewer:
    from workbench.ui.problems.reviewer import Reviewer

    if disputed and (problem is not None or overlap is not None):
        raise UsageError("A review of what is disputed takes neither a problem nor an overlap.")
    settings = sharing(services, 0 if disputed else overlap)
    bring_up_to_date(services)
    kind: Kind = "disputed" if disputed else "sample" if problem is None else "picked"
    picked = [] if problem is None else problems(services, wanted)[str(getattr(problem, "id", problem))].conversations
    review = Review(services.store, wanted, current_person(), settings, kind, picked[::-1])
    return following(services, Reviewer(review, services.settings.timezone))
