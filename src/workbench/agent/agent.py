"""Starting a run from a request or a skill, and picking up one that waits."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from workbench.agent.answer_check import check_answer
from workbench.agent.dialogue import Dialogue
from workbench.agent.local_run import LocalRun
from workbench.agent.model_run import by_model
from workbench.agent.run_state import CallState, LocalState, ModelState, SkillState
from workbench.agent.runtime import Runtime
from workbench.agent.skill_model_steps import model_role
from workbench.agent.suspended import Suspended
from workbench.agent.task import RunEnd
from workbench.config.person import current_person
from workbench.core.conversation import Conversation
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, dumps
from workbench.core.trace import Origin, Trace, TraceStatus
from workbench.gateway.approval import ApprovalRequest, Decision
from workbench.gateway.run import Run
from workbench.gateway.scope import Scope
from workbench.gateway.writes import Claims, doubts, in_doubt
from workbench.models import LOCAL
from workbench.skills.library import Library, Skills
from workbench.skills.runner import Setting, SkillRun
from workbench.store.conversations import Conversations
from workbench.store.traces import Traces

MAX_REQUEST = 200_000
_CONVERSATIONS_KEPT = 32

#: Gives a run its listeners, approver and elicitor.
Attend = Callable[[Run], None]


@dataclass(frozen=True)
class Question:
    request: str
    model: str
    skill: str | None = None
    #: The id of the trace whose conversation this goes on with.
    after: str | None = None
    bound: Json = field(default_factory=dict)
    origin: Origin = "live"

    def __post_init__(self) -> None:
        if not isinstance(self.request, str) or not self.request.strip():
            raise UsageError("The request is empty. Say in words what you want.")
        if not isinstance(self.bound, Mapping):
            raise UsageError(f'bind is a dict, like {{"user_id": "u-7"}}, not {type(self.bound).__name__}.')
        if len(self.request) > MAX_REQUEST:
            raise UsageError(f"A request may have at most {MAX_REQUEST:,} characters, not {len(self.request):,}.")


class Agent:
    """``on_end`` is given each trace whose claims were checked, once it is sealed, in a worker thread."""

    def __init__(self, runtime: Runtime, on_end: Callable[[Trace], None] | None = None) -> None:
        self._runtime, self._gateway, self._on_end = runtime, runtime.gateway, on_end
        self.library = Library(runtime.workspace.skills_folder, runtime.gateway.pool)
        self.suspended = Suspended(runtime.gateway.store)
        # Unredacted, so they stay in memory. An older conversation is retold from its trace.
        self._conversations: dict[str, Dialogue | LocalState] = {}

    async def ask(self, question: Question, attend: Attend | None = None) -> Trace:
        await self._runtime.check_model(question.model)
        skills, request = await self.library.load(), question.request.strip()
        skill = skills[question.skill] if question.skill else None
        store = self._gateway.store
        earlier = await store.aside(Traces(store).get, question.after) if question.after else None
        remembered = self._conversations.get(earlier.id) if earlier else None
        fields = {"model": question.model, "skill": question.skill, "detail": {"after": earlier.id} if earlier else {}}
        conversation = earlier.conversation if earlier else ""
        async with await self._gateway.start(
            "ask", request, origin=question.origin, conversation=conversation, **fields
        ) as run:
            if not earlier and question.origin == "live":
                await store.aside(Conversations(store).describe, [self._labelled(run.trace, question)])
            run.bound = dict(question.bound)
            setting = self._setting(skills, run, attend)
            if question.model == LOCAL:
                plan = LocalState()
                local = LocalRun(self._runtime, setting, plan)
                await local.plan(request, skill, remembered if isinstance(remembered, LocalState) else earlier)
                return await self._carry_on(setting, plan)
            dialogue = Dialogue()
            if isinstance(remembered, Dialogue):
                dialogue = remembered.next_request()
            elif earlier:
                dialogue = Dialogue.retold(
                    await store.aside(self._leading_to, earlier), self._runtime.settings.result_characters
                )
            return await self._carry_on(setting, ModelState(request, question.skill, dialogue))

    def _labelled(self, trace: Trace, question: Question) -> Conversation:
        own = self._runtime.settings
        return Conversation(
            trace.id, own.name, own.version or question.model, own.environment, current_person(), own.instructions
        )

    async def run_skill(
        self, skills: Skills, name: str, given: Json, model: str, fields: Json, ledger: Claims | None = None
    ) -> Trace:
        """``fields`` are those of the trace. A row of a batch has a ``ledger``."""
        skill = skills[name]
        if not isinstance(given, dict):
            raise UsageError(f'A skill\'s input is a dict, like {{"name": "value"}}, not {type(given).__name__}.')
        # Shortened after redaction, which could not recognise half a secret.
        request = f"{name} {dumps(self._gateway.store.redactor.value(given))}"
        request = request if len(request) <= 300 else request[:299] + "…"
        fields = {"model": model, "skill": skill.name, "detail": {"input": given}, **fields}
        async with await self._gateway.start("skill", request, **fields) as run:
            run.ledger = ledger
            return await self._carry_on(self._setting(skills, run), SkillState(name, given))

    async def resume(
        self, trace_id: str, decision: Decision | None, given: Json | str | None, attend: Attend | None = None
    ) -> Trace:
        """Go on with a decision on the calls that wait, or with the input that was missing."""
        aside = self._gateway.store.aside
        # All that can fail comes before the claim, which uses up the one resumption.
        waiting, pending = await aside(self._resumable, trace_id, decision, given)
        await self._runtime.check_model(waiting.model or LOCAL)
        skills = await self.library.load()
        ledger = await aside(self._ledger_of, waiting.id, bool(given)) if waiting.kind == "skill" else None
        async with await self._gateway.reopen(waiting.id, waiting.status, steps=len(waiting.steps)) as run:
            run.ledger = ledger
            state, setting = await aside(self.suspended.take, run, decision), self._setting(skills, run, attend)
            match state:
                case CallState():
                    scope = Scope(needs_approval=True)
                    step = await self._gateway.call(run, pending[0].tool, pending[0].arguments, scope)
                    failed: TraceStatus = "stopped" if step.error_kind == "rejected" else "failed"
                    return run.finish("completed" if step.ok else failed, step.error, step.result)
                case SkillState():
                    state.input |= given if isinstance(given, dict) else {}
                case LocalState():
                    LocalRun(self._runtime, setting, state).supply(given or {})
            return await self._carry_on(setting, state)

    def _resumable(
        self, trace_id: str, decision: Decision | None, given: Json | str | None
    ) -> tuple[Trace, list[ApprovalRequest]]:
        waiting = Traces(self._gateway.store).get(trace_id)
        if waiting.status not in ("awaiting_approval", "needs_input"):
            raise UsageError(f"Trace {waiting.id[:8]} is {waiting.status}, so there is nothing to resume.")
        if waiting.status == "awaiting_approval" and decision is None:
            raise UsageError(f"Trace {waiting.id[:8]} awaits approval. Approve it or reject it.")
        if waiting.status == "needs_input" and not self.suspended.holds(waiting.id):
            raise UsageError(f"Trace {waiting.id[:8]} has no call to give input to. Ask again, in other words.")
        state, pending = self.suspended.state(waiting.id), self.suspended.pending(waiting.id)
        if waiting.status == "needs_input" and (
            not given or (isinstance(state, SkillState) and isinstance(given, str))
        ):
            raise UsageError(f'Trace {waiting.id[:8]} needs input, like {{"name": "value"}}. {waiting.answer}')
        return waiting, pending

    async def stop(self, trace_id: str) -> Trace:
        """End a run that waits, and erase what was kept for it."""
        async with await self._gateway.take_up(trace_id, "awaiting_approval", "needs_input") as run:
            self.suspended.erase(run.trace.id)
            return run.finish("stopped", "Stopped by a person.")

    def _ledger_of(self, trace_id: str, with_input: bool) -> Claims | None:
        from workbench.skills.ledger import Ledger

        ledger = Ledger(self._gateway.store)
        return ledger if ledger.resuming(trace_id, with_input=with_input) else None

    def _leading_to(self, last: Trace) -> list[Trace]:
        """The stored traces of a conversation, oldest first, as far back as they are kept."""
        traces, store = [last], Traces(self._gateway.store)
        with suppress(UsageError):
            while (before := traces[0].detail.get("after")) and len(traces) < _CONVERSATIONS_KEPT:
                traces.insert(0, store.get(before))
        return traces

    def _setting(self, skills: Skills, run: Run, attend: Attend | None = None) -> Setting:
        if attend:
            attend(run)
        return Setting(self._gateway, skills, run, model_role(self._runtime, run))

    async def _carry_on(self, setting: Setting, state: SkillState | LocalState | ModelState) -> Trace:
        """Take a run from where its state says that it is, to its end or its next wait."""
        match state:
            case SkillState():
                setting.memo = state.memo
                ended = await SkillRun(setting, setting.skills[state.skill], state.input).finish()
                outcome = RunEnd(ended.status, ended.answer, ended.result)
            case LocalState():
                self._remember(setting.run, state)
                outcome = await LocalRun(self._runtime, setting, state).carry_out()
            case ModelState():
                self._remember(setting.run, state.dialogue)
                outcome = await by_model(self._runtime, setting, state)
        return await self._end(setting.run, state, outcome)

    async def _end(self, run: Run, state: SkillState | LocalState | ModelState, outcome: RunEnd) -> Trace:
        nothing_planned = isinstance(state, LocalState) and not (state.calls or state.choices)
        if outcome.status in ("awaiting_approval", "needs_input") and not nothing_planned:
            if run.trace.origin == "eval":
                return run.finish(
                    "stopped" if run.approvals.pending else "needs_input", outcome.answer or "A call needs approval."
                )
            return self.suspended.suspend(run, state, outcome.status, outcome.answer)
        # An optional step or a model can pass over a write that is in doubt. The person must not.
        if any(map(in_doubt, run.trace.steps)):
            answer = "\n\n".join([outcome.answer, *doubts(run.trace, outcome.answer)])
            outcome = RunEnd(
                "needs_review" if outcome.status == "completed" else outcome.status, answer, outcome.result
            )
        await check_answer(self._runtime, run, outcome)
        trace = run.finish(outcome.status, outcome.answer, outcome.result)
        if self._on_end and "provenance" in trace.detail:
            await run.stored()
            await asyncio.to_thread(self._on_end, trace)
        return trace

    def _remember(self, run: Run, conversation: Dialogue | LocalState) -> None:
        self._conversations[run.trace.id] = conversation
        if len(self._conversations) > _CONVERSATIONS_KEPT:
            del self._conversations[next(iter(self._conversations))]
