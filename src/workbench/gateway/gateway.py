"""The one path that every call takes."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from workbench.client.errors import ErrorReply, InvalidResult, NotSent
from workbench.client.pool import Pool
from workbench.config.policy import Policy, Rules, matches
from workbench.core import clock
from workbench.core.catalog import Catalog, Tool
from workbench.core.classify import SettledError, failure_in, fault_of
from workbench.core.errors import CallError, StoreError
from workbench.core.jsontext import Json
from workbench.core.reply import Reply
from workbench.core.trace import USAGE_ORIGINS, Origin, Step, Trace, TraceKind, TraceStatus, span_id
from workbench.gateway.approval import ApprovalRequest
from workbench.gateway.breaker import Breakers
from workbench.gateway.listing import WorkspaceTools
from workbench.gateway.repair import repaired
from workbench.gateway.retry import with_retries
from workbench.gateway.run import Listener, Run
from workbench.gateway.scope import Scope
from workbench.gateway.writes import OutcomeNotStored, Write, not_repeated, sending
from workbench.rollouts.traffic.active import ActiveRollouts
from workbench.rollouts.traffic.routed_call import RoutedCall
from workbench.rollouts.traffic.shadows import Shadows
from workbench.store.database import Store
from workbench.store.recorder import Recorder
from workbench.store.rollouts import RETIRED
from workbench.store.rows import give_twins
from workbench.store.traces import Traces
from workbench.text import validate

_BY_A_PERSON = Scope()


class Gateway:
    def __init__(self, pool: Pool, store: Store, policy: Policy, *, rollouts: bool = True) -> None:
        self.pool = pool
        self.store = store
        self.policy = policy
        self.rollouts = ActiveRollouts(store, follow=rollouts)
        self.listing = WorkspaceTools(pool, store, policy, self.rollouts)
        self.shadows = Shadows(store, lambda name, arguments: self.aside("shadow", name, arguments), pool.add_spare)
        #: Told of every step of every run that starts from now on.
        self.listeners: list[Listener] = []
        self._breakers = Breakers(policy.defaults.breaker_failures, policy.defaults.breaker_seconds)

    async def catalog(self) -> Catalog:
        """Every tool of every server, connecting first if need be."""
        await self.pool.start()
        self.rollouts.sync()
        return self.listing.catalog

    async def start(self, kind: TraceKind, request: str, *, origin: Origin = "live", **fields: Any) -> Run:
        """Connect, and open a trace. ``fields`` are those of ``Trace``, such as ``model``, ``skill`` or ``id``."""
        catalog = await self.catalog()
        return self.open(kind, request, origin=origin, **{"catalog_hash": catalog.hash, **fields})

    def open(self, kind: TraceKind, request: str, *, origin: Origin = "live", **fields: Any) -> Run:
        """Open a trace without connecting to any server."""
        fields.setdefault("id", secrets.token_hex(16))
        trace = Trace(kind=kind, started_at=clock.now(), request=request, origin=clock.origin(origin), **fields)
        recorder = Recorder(self.store)
        recorder.begin_trace(trace, with_first_step=kind == "call")
        return Run(trace, self.store, list(self.listeners), recorder)

    async def reopen(self, trace_id: str, *statuses: TraceStatus, steps: int | None = None) -> Run:
        """Continue a trace that has one of these statuses, and that many steps. Of several who try, one succeeds."""
        await self.pool.start()
        return await self.take_up(trace_id, *statuses, steps=steps)

    async def take_up(self, trace_id: str, *statuses: TraceStatus, steps: int | None = None) -> Run:
        """The same, without connecting to any server. If it is cancelled, the trace stays as it was."""
        taken: tuple[Trace, Run] | None = None

        def take() -> Run:
            nonlocal taken
            with self.store.transaction():
                was, run = Traces(self.store).get(trace_id), self.claim(trace_id, *statuses, steps=steps)
            taken = was, run
            return run

        try:
            return await self.store.aside(take)
        except asyncio.CancelledError:
            if taken:
                was, run = taken
                run.finish(was.status, was.answer, was.result, was.ended_at)
            raise

    def claim(self, trace_id: str, *statuses: TraceStatus, steps: int | None = None) -> Run:
        """The same, on the calling thread."""
        traces, recorder = Traces(self.store), Recorder(self.store)
        with self.store.transaction():
            trace_id = traces.get(trace_id).id
            recorder.claim(trace_id, *statuses, steps=steps)
            trace = traces.get(trace_id)
        give_twins(trace)
        return Run(trace, self.store, list(self.listeners), recorder)

    async def call(
        self, run: Run, name: str, arguments: Any = None, scope: Scope = _BY_A_PERSON, timeout: float | None = None
    ) -> Step:
        """Call a tool. Failures and refusals come back in the step, which is recorded either way."""
        proposed = {} if arguments is None else arguments
        self.rollouts.sync()
        found = self.listing.catalog.matching(name)
        if len(found) > 1:
            # The new version of an upgraded tool shares its bare name, and must not make that name ambiguous.
            found = [tool for tool in found if not self.rollouts.is_on_trial(tool.name)]
        name = found[0].name if len(found) == 1 else name
        within = {key: value for key in ("skill_step", "by_model") if (value := getattr(scope, key))}
        step = run.begin("call_tool", name, _recordable(proposed), scope.parent, **within)
        routed = None
        with _closing(run, step):
            await self._in_store(run, step)
            tool = called = await self.listing.find(name)
            routed = self._resolve_rollout(step, called, scope)
            rules = self.listing.rules(called)
            self._allow(called, rules, scope)
            sent = self._prepare(run, step, called, rules, scope, proposed)
            write = None
            if run.ledger and not rules.repeatable:
                write = Write(step.trace_id, step.step, called.name, sent, scope.place)
                if earlier := await run.ledger.recall(write):
                    return not_repeated(step, earlier)
            if routed:
                tool, rules, sent = routed.choose(called, rules, sent, lambda new: self.listing.bound(new, run.bound))
            with self._breaker(run, tool.name):
                await self._approve(run, step, called, rules, scope)

                def send() -> Awaitable[Reply]:
                    return self.pool.call_tool(
                        tool.server,
                        tool.bare_name,
                        sent,
                        timeout=timeout or rules.timeout,
                        meta=_meta(step),
                        on_progress=_progress_to(run, step, scope),
                        on_elicit=run.elicitor,
                        relay=scope.relay,
                        apart=step.origin == "shadow",
                    )

                def bystander(since: float) -> bool:
                    return step.origin != "shadow" and self.shadows.may_have_crashed(tool.server, since)

                reads = rules.effect == "read" and write is None
                async with nullcontext() if reads else sending(step, rules.repeatable, run.ledger, write):
                    with routed.answering() if routed else nullcontext():
                        await self._send(step, send, rules.retries, bystander)
        if routed and routed.copy:
            self.shadows.follow(routed.copy, step)
        if routed and self.store.shared:
            await run.stored()
            await self.rollouts.enforce_due()
        return step

    async def aside(self, origin: Origin, name: str, arguments: Json) -> Step:
        """A call that the workbench makes for itself, in a trace of its own that no listener hears of."""
        async with await self.start("call", name, origin=origin) as run:
            run.listeners.clear()
            step = await self.call(run, name, arguments)
            run.finish("completed" if step.ok else "failed", step.error)
        return step

    async def read(
        self, run: Run, uri: str, scope: Scope = _BY_A_PERSON, timeout: float | None = None, server: str | None = None
    ) -> Step:
        """Read a resource, from the server that lists it unless one is named."""
        step = run.begin("read_resource", uri, None, scope.parent)
        with _closing(run, step):
            await self._in_store(run, step)
            self._allow_reading(uri)
            validate.refuse_placeholders(uri, self.store.redactor)
            source = step.detail["server"] = server or self.pool.server_for(uri)
            seconds = timeout or self.policy.defaults.timeout
            with self._breaker(run, uri):
                await self._send(
                    step,
                    lambda: self.pool.read_resource(source, uri, timeout=seconds, meta=_meta(step), relay=scope.relay),
                )
        return step

    async def prompt(
        self, run: Run, name: str, arguments: Any = None, scope: Scope = _BY_A_PERSON, timeout: float | None = None
    ) -> Step:
        """Get a prompt, named ``server.prompt`` or by its bare name."""
        step = run.begin("get_prompt", name, _recordable(arguments or {}), scope.parent)
        with _closing(run, step):
            await self._in_store(run, step)
            server, bare_name = self.listing.find_prompt(name)
            step.tool = f"{server}.{bare_name}"
            self._allow_reading(step.tool, bare_name)
            given = validate.as_json(arguments or {}, self.store.redactor)
            sent = {key: str(value) for key, value in given.items()}
            seconds = timeout or self.policy.defaults.timeout
            with self._breaker(run, f"prompt {step.tool}"):
                await self._send(
                    step,
                    lambda: self.pool.get_prompt(
                        server, bare_name, sent, timeout=seconds, meta=_meta(step), relay=scope.relay
                    ),
                )
        return step

    async def _in_store(self, run: Run, step: Step) -> None:
        """Nothing is sent that is not recorded. A shared store's answer also brings the news of rollouts."""
        if self.store.shared:
            try:
                await run.stored()
            except StoreError as failure:
                run.end(step, CallError("cancelled", "Not sent, because it could not be recorded."))
                if isinstance(failure, OutcomeNotStored):
                    raise
                raise StoreError(f"The call was not made, because it could not be recorded. {failure}") from failure
            self.rollouts.sync()
            replacement = self.rollouts.replacements.get(step.tool or "")
            if replacement and step.origin in USAGE_ORIGINS and self.listing.serves(replacement.old.name):
                self.rollouts.enforce_rule(replacement.rollout)
                await self.rollouts.enforce_due()
            run.restart_timer(step)

    def _resolve_rollout(self, step: Step, tool: Tool, scope: Scope) -> RoutedCall | None:
        replacement = self.rollouts.replacements.get(tool.name)
        if replacement is None and tool.name not in self.rollouts.arriving:
            return None
        if replacement and replacement.rollout.stage == RETIRED and scope.by_model:
            raise CallError("denied", f"{tool.name} is retired. Use another tool.")

        def permits(new: Tool) -> bool:
            # A skill's own list names the old tool, which stands for the new one. The workspace's policy does not.
            skills = (skill for skill, _ in scope.skills)
            return self.listing.rules(new).allowed and all(self.policy.skill_permits(each, new) for each in skills)

        return RoutedCall(self.listing, step, permits, self._breakers.resting)

    def _allow(self, tool: Tool, rules: Rules, scope: Scope) -> None:
        if not rules.allowed:
            raise CallError("denied", f"The [policy] in workbench.toml does not allow {tool.name}.")
        if skill := scope.barred_by(tool, self.policy):
            raise CallError("denied", f'The skill "{skill}" may not use {tool.name}.')

    def _allow_reading(self, *names: str) -> None:
        if matches(self.policy.defaults.deny_resources, names):
            raise CallError("denied", f"The [policy] in workbench.toml does not allow {names[0]}.")

    def _prepare(self, run: Run, step: Step, tool: Tool, rules: Rules, scope: Scope, proposed: Any) -> Json:
        proposed = validate.as_json(proposed, self.store.redactor)
        sent = repaired(proposed, tool.input_schema, rules.aliases)
        bound = self.listing.bound(tool, run.bound)
        sent = sent | bound if scope.by_model or scope.delegated or scope.proxied else bound | sent
        # Compared as text, because 5 == 5.0 and 1 == True.
        if repr(sent) != repr(proposed):
            step.arguments, step.detail["proposed"] = sent, proposed
        if problems := validate.problems_with(sent, tool.input_schema):
            raise CallError("invalid_arguments", " ".join(problems))
        return sent

    async def _approve(self, run: Run, step: Step, tool: Tool, rules: Rules, scope: Scope) -> None:
        chosen = scope.by_model or scope.delegated
        if not (scope.needs_approval or rules.approval == "always" or (rules.approval == "model" and chosen)):
            return
        run.show(step, status="waiting", effect=rules.effect)
        request = ApprovalRequest(step.trace_id, step.step, tool.name, rules.effect, step.arguments or {})
        decision = await run.approvals.decide(request)
        run.restart_timer(step)
        if decision is None:
            step.kind, step.detail["effect"] = "approval", rules.effect
            raise CallError("awaiting_approval", f"{tool.name} needs a person's approval.")
        step.detail["approval"] = {**vars(decision), "at": clock.now()}
        if not decision.approved:
            raise CallError("rejected", f"A person rejected this call. {decision.reason}".strip())
        run.show(step, status="running")

    @contextmanager
    def _breaker(self, run: Run, name: str) -> Iterator[None]:
        # A probe must reach a resting tool, and its failures must not shut out real work.
        if run.trace.origin not in USAGE_ORIGINS:
            yield
            return
        self._breakers.admit(name)
        try:
            yield
        except CallError as error:
            if fault_of(error.kind, str(error)) == "tool" and not isinstance(error, SettledError):
                self._breakers.failed(name)
            raise
        self._breakers.answered(name)

    async def _send(
        self,
        step: Step,
        send: Callable[[], Awaitable[Reply]],
        retries: int | None = None,
        bystander: Callable[[float], bool] | None = None,
    ) -> None:
        async def attempt() -> None:
            step.reply = step.result = None
            step.reply = reply = await send()
            step.result = reply.value
            texts = self.policy.error_texts(step.tool or "")
            if step.kind == "call_tool" and (failure := failure_in(reply, step.result, texts)):
                raise failure
            if (attachments := reply.attachments) and attachments != step.result:
                step.detail["attachments"] = attachments

        defaults = self.policy.defaults
        await with_retries(attempt, step, defaults.retries if retries is None else retries, defaults.backoff, bystander)


@contextmanager
def _closing(run: Run, step: Step) -> Iterator[None]:
    """Close the step however the block ends. A ``CallError`` becomes the step's outcome and goes no further."""
    try:
        yield
    except CallError as error:
        if isinstance(error, NotSent):
            step.detail["not_sent"] = True
        elif isinstance(error, ErrorReply):
            step.detail["rpc_error"] = error.error
        elif isinstance(error, InvalidResult):
            step.reply = error.reply
        run.end(step, error, status="waiting" if error.kind == "awaiting_approval" else None)
    except asyncio.CancelledError:
        if step.status == "running":
            run.end(step, CallError("cancelled", "The call was cancelled."))
        raise
    else:
        run.end(step, status="skipped" if step.status == "skipped" else None)


def _recordable(arguments: Any) -> Json:
    return arguments if isinstance(arguments, dict) else {"arguments": arguments}


def _meta(step: Step) -> Json:
    meta: Json = {"workbench/trace_id": step.trace_id}
    if len(step.trace_id) == 32:
        meta["traceparent"] = f"00-{step.trace_id}-{span_id(step.trace_id, f'#{step.step}')}-01"
    if clock.is_set():
        meta["workbench/now"] = clock.now()
    return meta


def _progress_to(run: Run, step: Step, scope: Scope) -> Callable[[float, float | None, str | None], None] | None:
    if not run.listeners and scope.on_progress is None:
        return None

    def report(progress: float, total: float | None, message: str | None) -> None:
        run.show(step, progress={"progress": progress, "total": total, "message": message})
        if scope.on_progress:
            scope.on_progress(progress, total, message)

    return report
