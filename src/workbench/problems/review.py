"""A person rating conversations one after another, as a queue that colleagues share hands them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from workbench.config.review import ReviewSettings
from workbench.core import clock
from workbench.core.conversation import Conversation, Outcome
from workbench.core.errors import UsageError
from workbench.problems.success_rate import Sample, random_sample
from workbench.store.checked import Checked
from workbench.store.conversations import Among, Conversations
from workbench.store.database import Store
from workbench.store.outcomes import Outcomes
from workbench.store.review_queue import ReviewQueue
from workbench.store.reviews import Reviewed, Reviews

#: A random sample; some that were picked, whose ratings stay out of the success rate; or those to be settled.
Kind = Literal["sample", "picked", "disputed"]


class Review:
    """Goes on where the last review stopped. It holds one conversation at a time, which colleagues pass over."""

    def __init__(
        self,
        store: Store,
        among: Among,
        person: str,
        settings: ReviewSettings,
        kind: Kind = "sample",
        picked: Sequence[str] = (),
    ) -> None:
        self.store, self._among, self.person, self.kind = store, among, person, kind
        checked = Checked(store)
        self._newest = (checked.span(among) or (0.0, 0.0))[1]
        self._order = checked.in_random_order(among) if kind == "sample" else list(picked)
        self._queue = ReviewQueue(store, kind, person, settings, self._raters)
        #: Those that were handed to this person in this review, and the place among them of the one shown.
        self.handed: list[str] = []
        self.place = 0
        self._passed: set[str] = set()
        self.take_next()

    @property
    def current(self) -> Conversation | None:
        """None when all are done."""
        while self.place < len(self.handed):
            if found := next(Conversations(self.store).whole([self.handed[self.place]]), None):
                return found
            # It was pruned meanwhile.
            self._queue.done([self.handed.pop(self.place)])
            self.take_next()
        return None

    @property
    def sample(self) -> Sample | None:
        return random_sample(self.store, self._among, Reviews(self.store).all())

    def waiting(self) -> list[str]:
        """Those that this person could be handed next, in order."""
        order = Reviews(self.store).disputed(self._among) if self.kind == "disputed" else self._order
        return [key for key in self._queue.open_among(order, self._raters()) if key not in self._passed]

    def with_others(self) -> int:
        """How many colleagues hold now."""
        return sum(people != [self.person] for people in self._queue.holders().values())

    def own_word(self, conversation: str) -> Outcome | None:
        """What this person last said of it."""
        said = Outcomes(self.store).of([conversation]).get(conversation, [])
        return next((each for each in reversed(said) if (each.source, each.rater) == ("person", self.person)), None)

    def rate(self, success: bool | None, note: str = "", wrong: tuple[str, int] | None = None) -> None:
        """Rate the current one, or with None skip it, and go on. ``wrong`` is the first wrong step of a failure."""
        conversation = self.current
        if conversation is None:
            raise UsageError("There is no conversation left to rate.")
        if wrong and not any((step.trace_id, step.step) == wrong for step in conversation.steps):
            raise UsageError("That step is not part of this conversation.")
        trace, step = wrong if wrong and not success else (None, None)
        said, settles = None, self.kind == "disputed"
        if success is not None:
            now = clock.now()
            said = Outcome(conversation.id, success, "person", self.person, now, note.strip(), trace, step, settles)
        with self.store.transaction():
            if settles:
                Outcomes(self.store).add([said] if said else [])
            else:
                reviewed = Reviewed(conversation.id, self.kind == "sample", said is None, self._newest, self.person)
                Reviews(self.store).add(reviewed, said)
            self._queue.done([conversation.id])
        self.place += 1
        self.take_next()

    def back(self) -> None:
        self.place = max(self.place - 1, 0)

    def take_next(self) -> None:
        """Past the last that was handed, ask the queue for another."""
        if self.place == len(self.handed):
            self.handed += self._queue.take(self._queue.own_first(self.waiting()), 1)
            self._passed.update(self.handed[-1:])

    def close(self) -> None:
        self._queue.give_back(self.handed[-1:])

    def _raters(self, conversations: Sequence[str] | None = None) -> dict[str, set[str] | None]:
        if self.kind == "disputed":
            return {}
        found: dict[str, set[str] | None] = {}
        for each in Reviews(self.store).all(conversations):
            # One that was picked earlier is still drawn in its turn, or the sample would lack the suspicious ones.
            if each.drawn if self.kind == "sample" else not each.skipped:
                known = found.get(each.conversation, set())
                # With no name, it may have been this very person.
                found[each.conversation] = known | {each.person} if each.person and known is not None else None
        return found
