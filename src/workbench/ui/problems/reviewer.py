"""Rating conversations by keyboard."""

from __future__ import annotations

import threading
from datetime import tzinfo
from functools import partial
from typing import Any

import traitlets

from workbench.core.jsontext import Json
from workbench.core.rates import counted
from workbench.problems.problem import ENGLISH
from workbench.problems.review import Review
from workbench.problems.success_rate import Sample
from workbench.ui import kit
from workbench.ui.kit import Markup, el, join
from workbench.ui.problems.problem_view import STYLES
from workbench.ui.traces.conversation_view import agent_name, dialogue, disagreement
from workbench.ui.widgets.actions import Acting, Action, Click
from workbench.ui.widgets.follower import Follower


class Reviewer(Follower, Acting):
    """Shows one conversation at a time, without what other raters said of it. ``sample`` is the estimate so far."""

    script = "reviewer.js"
    styles = STYLES
    #: The ``header``, the conversation as ``seen`` and ``html``, and this person's earlier ``note`` and ``wrong`` step.
    shown: Any = traitlets.Dict().tag(sync=True)
    warning = traitlets.Unicode().tag(sync=True)

    def __init__(self, review: Review, zone: tzinfo) -> None:
        self._review, self._zone = review, zone
        self._left = 0
        self._drawing = threading.RLock()
        super().__init__(self._actions(), self._turn)
        self._redraw()

    @property
    def sample(self) -> Sample | None:
        """The random sample that people have rated, with its ``rate`` and ``interval``."""
        return self._review.sample

    def static(self) -> Markup:
        return self._header()

    def catch_up(self) -> None:
        self._redraw()

    def say_behind(self, why: str) -> None:
        self.warning = why

    def _give_back(self) -> None:
        self._review.close()

    def _take(self, message: Json) -> threading.Thread | None:
        with self._drawing:
            return super()._take(message)

    def _actions(self) -> list[Action]:
        more = self._review.current is not None
        return [
            Action("Good", partial(self._rate, True), key="g", tone="good", enabled=more),
            Action("Bad", partial(self._rate, False), key="b", tone="bad", enabled=more),
            Action("Skip", partial(self._rate, None), key="s", enabled=more),
            Action("Back", lambda _: self._review.back(), key="u", enabled=self._review.place > 0),
            Action("More", lambda _: self._review.take_next(), enabled=not more and self._left > 0),
        ]

    def _turn(self, _: str) -> object:
        return self._review.handed[self._review.place : self._review.place + 1], self._review.place

    def _drawn(self, ids: Any) -> dict[str, str]:
        return dict(self.shown["seen"])

    def _rate(self, success: bool | None, click: Click) -> None:
        wrong, conversation = click.values.get("wrong"), self._review.current
        last = conversation and not conversation.disputed and conversation.deciding
        if self._review.kind == "disputed" and success is not None and last and last.rater != self._review.person:
            click.confirm(f"Meanwhile {last.rater} has ended this disagreement. Overrule them?", "Overrule")
        self._review.rate(success, click.text, (str(wrong[0]), int(wrong[1])) if wrong else None)

    def _header(self) -> Markup:
        review, left = self._review, self._left
        held = review.with_others()
        others = f"{held:,} with colleagues" if held else None
        if review.kind == "disputed":
            title = f"{counted(left, 'disagreement')} to settle" if left else "Nothing is left to settle"
            return kit.headline(
                title, "Your rating overrules the others', which stay on record." if left else None, others
            )
        if review.kind == "picked":
            title = f"{review.place:,} of {counted(review.place + left, 'conversation')} reviewed"
            return kit.headline(title, "These were picked, so their ratings stay out of the success rate.", others)
        sample = review.sample
        title = sample.sentence(ENGLISH).rstrip(".") if sample else "Rate a random sample of conversations"
        more = f"{left:,} left. Stop when the range is narrow enough." if left else "None is left to rate."
        return kit.headline(title, more, others, f"rating as {review.person}")

    def _redraw(self) -> None:
        with self._drawing:
            self._draw()

    def _draw(self) -> None:
        conversation, html = self._review.current, Markup()
        settling = self._review.kind == "disputed"
        said = None if settling or not conversation else self._review.own_word(conversation.id)
        self._left = len(self._review.handed) - self._review.place + len(self._review.waiting())
        if conversation:
            labels = conversation.agent and agent_name(conversation.agent, conversation.version)
            about = [labels, kit.moment(conversation.started_at, self._zone), kit.shorten(conversation.id, 40)]
            html = join(
                el("div", kit.muted(" · ".join(filter(None, about)))),
                said and kit.notice(f"You rated this one {'good' if said.success else 'bad'}."),
                settling and disagreement(conversation, advice=False),
                conversation.system and kit.fold("System text", kit.prose(conversation.system[:20_000])),
                dialogue(conversation, self._zone, marked=(None, None)),
            )
        with self.hold_sync():
            self.offer(self._actions())
            self.shown = {
                "seen": self.seen([conversation.id if conversation else ""]),
                "header": self._header(),
                "html": html,
                "note": said.note if said else "",
                "wrong": [said.trace_id, said.step] if said and said.step is not None else None,
            }
        self.refresh_static_soon()
