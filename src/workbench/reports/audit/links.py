"""Links from a figure to its traces and conversations, which an appendix holds so that the page needs no kernel."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from datetime import tzinfo

from workbench.core.conversation import Conversation
from workbench.core.errors import UsageError
from workbench.core.words import Words
from workbench.store.conversations import Conversations
from workbench.store.database import Store
from workbench.store.traces import Traces
from workbench.ui import kit
from workbench.ui.traces.conversation_view import Place, conversation_body
from workbench.ui.traces.trace_view import request_line, trace_body

MOST_TRACES = 80
#: With plotly.js, this keeps the page under 10 MB.
MOST_CHARACTERS = 1_500_000
_MOST_IN_A_TRACE = 150_000
#: A record with more steps is too long for that, so it is not drawn at all.
_MOST_STEPS = 300


class Links:
    def __init__(self, store: Store, zone: tzinfo, say: Words) -> None:
        self._traces, self._zone, self._say = Traces(store), zone, say
        self._anchors: dict[str, str] = {}
        self._bodies: list[kit.Markup] = []
        self._room = MOST_CHARACTERS
        self._tried: set[str] = set()
        self._stored, self._read = Conversations(store), dict[str, Conversation]()

    def to(self, trace_ids: Iterable[str], most: int = 2) -> kit.Markup:
        """The last few of these traces. One that the appendix has no room for is named, for ``%trace``."""
        latest = list(dict.fromkeys(reversed(list(trace_ids))))[:most]
        return kit.join([kit.el("a", kit.code(each[:8]), href=self._anchor(each)), " "] for each in latest)

    def conversations(self, ids: Collection[str]) -> list[Conversation]:
        """Each is read once, though a long one is the example of many problems."""
        self._read |= {each.id: each for each in self._stored.whole(key for key in ids if key not in self._read)}
        return [self._read[key] for key in ids if key in self._read]

    def to_conversation(self, conversation: Conversation, marked: Place | None = None, label: str = "") -> kit.Markup:
        """A link to its dialogue, which points at the step ``marked``."""
        key = f"conversation {conversation.id} {marked}"
        if self._is_new(key) and len(conversation.steps) <= _MOST_STEPS:
            body = conversation_body(conversation, self._zone, marked=marked, say=self._say)
            self._append(key, kit.shorten(conversation.id, 16), conversation.traces[0].request, body)
        anchor = self._anchors.get(key)
        # With no room in the appendix, the id is all that the reader has to go on.
        name = (label or kit.code(kit.shorten(conversation.id, 16))) if anchor else kit.code(conversation.id)
        return kit.el("a", name, href=anchor)

    def __iter__(self) -> Iterator[kit.Markup]:
        return iter(self._bodies)

    def _is_new(self, key: str) -> bool:
        """Whether to draw it. One that did not fit is not drawn again."""
        is_new = key not in self._tried and len(self._bodies) < MOST_TRACES
        self._tried.add(key)
        return is_new

    def _anchor(self, trace_id: str) -> str | None:
        if self._is_new(trace_id):
            try:
                trace = self._traces.get(trace_id)
            except UsageError:
                return None
            if len(trace.steps) <= _MOST_STEPS:
                self._append(trace_id, trace_id[:8], trace.request or trace.skill or "", trace_body(trace, self._zone))
        return self._anchors.get(trace_id)

    def _append(self, key: str, record_id: str, about: str, body: kit.Markup) -> None:
        if len(body) <= min(self._room, _MOST_IN_A_TRACE):
            self._room -= len(body)
            anchor = f"trace-{len(self._bodies)}"
            label = [kit.code(record_id), " ", request_line(about, 120)]
            # A browser opens a fold when a link leads to something inside it.
            self._bodies.append(kit.fold(label, kit.el("div", body, id=anchor)))
            self._anchors[key] = f"#{anchor}"
