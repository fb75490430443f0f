"""Judging and redacting an event as it arrives, so that nothing raw ever waits in the store."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from workbench.config.policy import Policy
from workbench.core import classify, clock
from workbench.core.conversation import LABELS
from workbench.core.jsontext import Json, content_hash, dumps, encoded, loads, well_formed
from workbench.core.trace import CALL_KINDS
from workbench.core.unwrap import unwrapped
from workbench.exchange import dispatch, pieces, values
from workbench.exchange.events import About, CallEvent, Event, ModelTurn, OutcomeEvent, RunEvent, WholeStep, WholeTrace
from workbench.exchange.pieces import Piece
from workbench.exchange.values import storable_id
from workbench.store import rows
from workbench.store.outcomes import MAX_NOTE
from workbench.text.redact import Redactor

#: Between two events that have no time: enough to keep their order, and too little to pass for a duration.
TICK = 2e-6


class Intake:
    def __init__(self, redactor: Redactor, policy: Policy) -> None:
        self._redactor, self._policy = redactor, policy
        #: By hash, the JSON text of the system texts and tool lists that pieces name.
        self.shared: dict[str, str] = {}
        #: The stored form of an id or a name.
        self.name = lru_cache(4096)(self._text)
        self._dispatch = lru_cache(4096)(policy.dispatch)
        self._shared_value = lru_cache(64)(self._redacted_and_hashed)
        self._last_tick = 0.0
        self._makers: dict[type[Event], Callable[[Any, Piece], None]] = {
            CallEvent: self._call,
            ModelTurn: self._turn,
            RunEvent: self._run,
            About: self._about,
            OutcomeEvent: self._rating,
            WholeStep: self._whole_step,
            WholeTrace: self._whole_trace,
        }

    def piece(self, event: Event) -> Piece:
        at, duration = event.at, event.duration_ms
        if at is None:
            at = self._last_tick = max(clock.now(), self._last_tick + TICK)
        piece = Piece(
            pieces.LINK,
            well_formed(event.id),
            values.epoch(at, "at"),
            event.timed and event.at is not None,
            None if duration is None else values.amount(duration, "duration_ms"),
            event.parent,
            event.number,
            event.place,
            origin="sample" if clock.is_set() else "imported",
        )
        if make := self._makers.get(type(event)):
            make(event, piece)
        if not piece.id:
            raise values.BadRecord(f"an event of the kind {type(event).__name__} has no id")
        return piece

    def _call(self, call: CallEvent, piece: Piece) -> None:
        piece.kind, piece.call_id = call.kind, call.call_id and self.name(call.call_id)
        piece.seen_by = pieces.SECONDHAND if call.secondhand else call.seen_by
        tool, arguments, detail = call.tool, values.arguments(call.arguments), dict(call.detail or ())
        if call.kind == "call_tool":
            tool, arguments = self._behind(values.host_name(tool), arguments, detail)
        if call.open:
            piece.status, piece.error_kind, piece.error, result = "failed", "cancelled", pieces.NO_RESULT, None
        else:
            result = self._judged(piece, tool, call.result, call.error, call.error_type, detail)
        self._fill(piece, tool, arguments, result, detail)

    def _behind(self, tool: str, arguments: Json | None, detail: Json) -> tuple[str, Json | None]:
        configured = self._dispatch(tool)
        if arguments and configured is not False and (found := dispatch.behind(tool, arguments, configured)):
            detail["via"] = tool
            return found
        return tool, arguments

    def _judged(self, piece: Piece, tool: str, given: Any, error: str | None, named: str | None, detail: Json) -> Any:
        """Give the piece its outcome, and return the bare result."""
        reply = unwrapped(given)
        result = None if given is None else reply.value
        reply.is_error |= error is not None
        if (attachments := reply.attachments) and attachments != result:
            detail["attachments"] = attachments
        judged = piece.kind == "call_tool" or reply.is_error
        if judged and (failure := classify.failure_in(reply, result, self._policy.error_texts(tool))):
            told = result not in (None, "")
            # A span's status is often a bare word, or the result again inside an exception's text.
            message = str(failure) if told else classify.message_in(unwrapped(error).value) if error else named
            message = message or classify.NO_MESSAGE
            kind = classify.kind_of(f"{message}\n{error or ''}", named)
            is_own = told and failure.kind != "tool_error" and named in (None, "tool_error")
            self._fail(piece, failure.kind if is_own else kind, message)
        return result

    def _turn(self, turn: ModelTurn, piece: Piece) -> None:
        piece.kind, piece.seen_by, piece.call_id = "model", turn.seen_by, turn.call_id and self.name(turn.call_id)
        if turn.error is not None:
            message = turn.error or turn.error_type or "The model failed and gave no message."
            self._fail(piece, classify.kind_of(message, turn.error_type, "model_error"), message)
        detail = (turn.detail or {}) | ({"usage": turn.usage} if turn.usage else {})
        self._fill(piece, turn.model, None, turn.text or None, detail)

    def _whole_step(self, whole: WholeStep, piece: Piece) -> None:
        step = whole.step
        piece.kind, piece.seen_by, piece.parent, piece.status = step.kind, pieces.WHOLE, step.parent, step.status
        piece.origin, piece.attempts, piece.error_kind = step.origin, step.attempts, step.error_kind
        piece.error = step.error and self._text(step.error, rows.MAX_ERROR)
        tool, arguments, result = step.tool, step.arguments, step.result
        if not whole.judged and tool and step.kind == "call_tool":
            tool, arguments = self._behind(tool, arguments, step.detail)
        if not whole.judged and tool and step.kind in CALL_KINDS and step.ok and not self._is_plain(tool, result):
            bare = self._judged(piece, tool, result, None, None, step.detail)
            # A text that is JSON stays the text that the line gave.
            result = result if isinstance(result, str) and unwrapped(result).text == result else bare
        self._fill(piece, tool, arguments, result, step.detail)

    def _is_plain(self, tool: str, result: Any) -> bool:
        return result is None or classify.is_plain(result, self._policy.error_texts(tool))

    def _fail(self, piece: Piece, kind: str, message: str) -> None:
        piece.status, piece.error_kind, piece.error = "failed", kind, self._text(message, rows.MAX_ERROR)

    def _fill(self, piece: Piece, tool: str | None, arguments: Json | None, result: Any, detail: Json) -> None:
        piece.tool = tool and self.name(tool)
        if arguments is not None:
            piece.arguments = self._json(arguments)
        if result is not None:
            piece.result = self._json(result)
        if detail:
            piece.detail = loads(self._json(detail))

    def _json(self, value: Any) -> str:
        """As it is stored. Most values have nothing to hide, which is quickly seen in their text."""
        text = encoded(value)
        if len(text) <= rows.MAX_VALUE and self._redactor.clears(text):
            return text.decode()
        return dumps(rows.stored_value(value, self._redactor))

    def _run(self, run: RunEvent, piece: Piece) -> None:
        piece.kind = pieces.RUN
        said: Json = {name: self._text(text) for name in ("request", "answer", "name") if (text := getattr(run, name))}
        piece.detail = said | {name: value for name in ("stopped", "usage", "weak") if (value := getattr(run, name))}
        if run.error is not None:
            piece.status, piece.error = "failed", self._text(run.error, rows.MAX_ERROR)

    def _about(self, about: About, piece: Piece) -> None:
        said: Json = {
            name: self.name(str(value))
            for name in ("conversation", *LABELS)
            if (value := getattr(about, name)) not in (None, "")
        }
        if "conversation" in said:
            said["conversation"] = storable_id(said["conversation"])
        for name, value in (("system", about.system), ("tools", about.tools)):
            if value:
                said[name], self.shared[said[name]] = self._shared_value(encoded(value))
        if about.metadata:
            said["metadata"] = self._json(about.metadata)
        piece.kind, piece.detail = pieces.ABOUT, said | ({"weak": True} if about.weak else {})
        piece.parent = piece.duration_ms = None
        piece.id = f"about {about.id or content_hash(piece.detail)}"

    def _redacted_and_hashed(self, text: bytes) -> tuple[str, str]:
        value = loads(text)
        kept = rows.stored_value(values.tool_definitions(value) if isinstance(value, list) else value, self._redactor)
        return content_hash(kept), dumps(kept)

    def _rating(self, rating: OutcomeEvent, piece: Piece) -> None:
        piece.kind = pieces.RATING
        piece.detail = {"success": bool(rating.success), "source": rating.source, "rater": self.name(rating.rater)}
        piece.detail |= {"note": self._text(rating.note)[:MAX_NOTE], "step": rating.wrong_step}
        piece.detail["trace_id"] = rating.wrong_trace and self.name(rating.wrong_trace)
        piece.detail |= {"settles": True} if rating.settles else {}
        piece.id = f"rating {content_hash([piece.detail, rating.at])}"

    def _whole_trace(self, whole: WholeTrace, piece: Piece) -> None:
        piece.kind, piece.id, piece.at = pieces.FIELDS, pieces.FIELDS, whole.fields["started_at"]
        piece.detail = rows.redacted_facts(whole.fields, self._redactor)

    def _text(self, text: str, limit: int = rows.MAX_VALUE) -> str:
        return rows.stored_text(text, self._redactor, limit)
