"""A request carried out by the local planner."""

from __future__ import annotations

import asyncio
import re
import unicodedata
from datetime import datetime

from workbench.agent.excerpts import key_facts
from workbench.agent.run_state import LocalCall, LocalState
from workbench.agent.runtime import Runtime
from workbench.agent.task import RunEnd
from workbench.core import clock
from workbench.core.catalog import Tool
from workbench.core.jsontext import Json
from workbench.core.trace import Step, Trace, TraceStatus
from workbench.gateway.scope import Scope
from workbench.planner.arguments import fill
from workbench.planner.intent import asks_for, is_courtesy
from workbench.planner.parameters import Parameter, merged, parameters_of
from workbench.planner.planner import PlannedCall, is_sure, likeliest, plan, planned_call, worth_asking
from workbench.routing.encoder import Encoder
from workbench.routing.model_files import has_multilingual_extra
from workbench.skills.runner import Setting, SkillRun
from workbench.skills.skill import Skill
from workbench.text.tokenize import has_chinese

_ANSWER_CHARACTERS = 1_500
#: A few words with no question in them, such as "Asia/Shanghai", "New York" or "上海".
_BARE_VALUE = re.compile(r"(?=.{1,80}$)[^\s?？]+(?: [^\s?？]+){0,4}")
_FOLLOW_UPS = ("and ", "what about", "how about", "那", "再")
_STATUS_OF_FAILURE: dict[str | None, TraceStatus] = {
    "awaiting_approval": "awaiting_approval",
    "rejected": "stopped",
    "breaker_open": "needs_review",
}


class LocalRun:
    def __init__(self, runtime: Runtime, setting: Setting, state: LocalState) -> None:
        self._runtime, self._setting, self._run, self._state = runtime, setting, setting.run, state
        self._now = datetime.fromtimestamp(clock.now(), runtime.timezone)
        setting.memo = state.memo

    async def plan(self, request: str, skill: Skill | None, earlier: LocalState | Trace | None) -> None:
        """Choose the calls. A short follow-up leans on ``earlier``: the state of the request before, else its trace."""
        self._state.chinese = has_chinese(request)
        if skill and skill.steps:
            self._keep([planned_call(skill.as_tool(), request, self._now)])
            return
        listing, skills = self._runtime.gateway.listing, self._setting.skills
        tools = list(listing.offered(skills.scope(skill, listing.catalog) if skill else None, self._run.bound))
        tools += [] if skill else [each.as_tool() for each in skills if each.steps]
        router = await self._runtime.router(tools)
        (route,) = await asyncio.to_thread(router.route, [request], 5)
        calls = await asyncio.to_thread(plan, request, route, tools, self._now)
        self._state.courtesy = await asyncio.to_thread(is_courtesy, request, route.encoder)
        before = _state_of(earlier) if isinstance(earlier, Trace) else earlier or LocalState()
        picked = _picked(request, before.choices)
        if picked and (tool := next((tool for tool in tools if tool.name == picked.name), None)):
            self._keep([PlannedCall(tool, picked.arguments, [])])
            self._state.chinese = before.chinese
        else:
            # A new request that it is unsure of must not be taken for the value that the last one lacked.
            meant = calls or (likeliest(request, route, tools, self._now) if is_sure(route) else [])
            self._keep(self._followed_up(request, meant, tools, before, route.encoder) or calls)
        if not self._state.calls and not self._state.courtesy:
            self._state.choices = _kept(await asyncio.to_thread(worth_asking, request, route, tools, self._now))
        self._state.nearest = route.ranking[:3]
        chosen = ", ".join(call.name for call in self._state.calls) or "nothing"
        text = f"The local planner (rules, no language model) chose {chosen} from {len(tools):,} tools and skills."
        routing = {"router": router.method, "ranking": route.ranking, "confidence": route.confidence}
        listed = {"planned": self._state.calls} | ({"choices": self._state.choices} if self._state.choices else {})
        detail: Json = {key: [{"name": c.name, "arguments": c.arguments} for c in own] for key, own in listed.items()}
        self._run.note(f"{text} {router.notice or ''}".strip(), routing=routing, **detail)

    def supply(self, given: Json | str) -> None:
        """Add what a person says was missing, as values or in words; or take the call that they chose."""
        if choices := self._state.choices:
            first = choices[0]
            if picked := _picked(str(given.get("tool") if isinstance(given, dict) else given), choices):
                self._state.calls, self._state.choices = [picked], []
            elif more := _missing(first) and self._supplied(given, first.schema, _missing(first), whole=False):
                # To give what the first lacks is to choose it.
                first.arguments = merged(first.arguments, more)
                self._state.calls, self._state.choices = [first], []
            return
        for call in self._state.calls:
            if missing := _missing(call):
                call.arguments = merged(call.arguments, self._supplied(given, call.schema, missing))

    async def carry_out(self) -> RunEnd:
        calls = self._state.calls
        if not calls and self._state.courtesy:
            return RunEnd(
                "completed", "好的，有需要请随时说。" if self._state.chinese else "Glad to help. Ask any time."
            )
        if self._state.choices:
            return RunEnd("needs_input", _asking_which(self._state.choices) + self._way_on)
        if not calls:
            nearest = ", ".join(self._state.nearest)
            hint = f" The nearest are {nearest}." if nearest else " No server is connected."
            return RunEnd(
                "needs_input", f"No tool or skill fits this request, so nothing was called.{hint}{self._way_on}"
            )
        if lacking := [_asking_for(call) for call in calls if _missing(call)]:
            return RunEnd("needs_input", " ".join(lacking) + self._way_on)
        outcome = None
        for position, call in enumerate(calls):
            if call.answer is None:
                outcome = await self._make(call, position)
                if outcome.status != "completed":
                    return outcome
                call.answer = outcome.answer
        return RunEnd("completed", "\n\n".join(call.answer or "" for call in calls), outcome and outcome.result)

    @property
    def _way_on(self) -> str:
        advice = '\n\n"local" only follows rules. For a language model, use --model anthropic:MODEL or openai:MODEL.'
        if self._state.chinese and not has_multilingual_extra():
            advice += ' It routes Chinese by meaning after: pip install "mcp-analyst-workbench[multilingual]".'
        return advice

    def _followed_up(
        self,
        request: str,
        calls: list[PlannedCall],
        tools: list[Tool],
        earlier: LocalState,
        encoder: Encoder | None,
    ) -> list[PlannedCall]:
        """The last call again, if the request only gives it other values or those that it lacked."""
        last = next(iter(earlier.calls[-1:] or earlier.choices), None)
        tool = next((tool for tool in tools if last and tool.name == last.name), None)
        if last is None or tool is None or (calls and calls[0].tool is not tool):
            return []
        missing, more = (
            _missing(LocalCall(last.name, last.arguments, tool.input_schema)),
            planned_call(tool, request, self._now).arguments,
        )
        if missing and not calls:
            whole = bool(earlier.calls and _BARE_VALUE.fullmatch(request))
            more = self._supplied(request, tool.input_schema, missing, whole=whole)
        given = [each for each in parameters_of(tool.input_schema) if each.is_in(more)]
        follows = missing or (earlier.calls and request.lower().startswith(_FOLLOW_UPS))
        if follows and given and not self._state.courtesy and asks_for(request, tool, has_values=True, encoder=encoder):
            return [PlannedCall(tool, merged(last.arguments, more), [])]
        return []

    def _supplied(self, given: Json | str, schema: Json, missing: list[Parameter], *, whole: bool = True) -> Json:
        """``whole`` lets words in which no value is recognised be the one value that is missing."""
        if isinstance(given, str):
            # Read for the missing parameters alone, so that "14" does not replace a number that the request gave.
            flat = {each.name: each.declared for each in missing}
            said = fill({"properties": flat, "required": list(flat)}, given, self._now)[0]
            given = said or ({missing[0].name: given.strip()} if whole and len(missing) == 1 else {})
        more: Json = {}
        for each in parameters_of(schema):
            if each.path[0] in given:
                more = merged(more, {each.path[0]: given[each.path[0]]})
            elif name := next((name for name in (each.name, each.path[-1]) if name in given), None):
                more = merged(more, each.placed(given[name]))
        return more

    def _keep(self, calls: list[PlannedCall]) -> None:
        self._state.calls = _kept(calls)

    async def _make(self, call: LocalCall, position: int) -> RunEnd:
        skills, trace = self._setting.skills, self._run.trace
        if skill := skills.by_name.get(call.name):
            trace.skill = trace.skill or skill.name
            scope = Scope(skill_step=f"#{position}") if position else None
            ended = await SkillRun(self._setting, skill, call.arguments, scope).finish()
            return RunEnd(ended.status, ended.answer, ended.result)
        step = await self._runtime.gateway.call(self._run, call.name, call.arguments, Scope(by_model=True))
        if step.ok:
            return RunEnd("completed", self._in_words(step), step.result)
        status = _STATUS_OF_FAILURE.get(step.error_kind, "failed")
        return RunEnd(status, "" if status == "awaiting_approval" else f"{step.tool}: {step.error}")

    def _in_words(self, step: Step) -> str:
        result = step.result
        if isinstance(result, dict):
            fields = ("summary_zh",) * self._state.chinese + ("summary", "message")
            if said := next((result[name] for name in fields if isinstance(result.get(name), str)), None):
                return str(said)
            result = result["result"] if list(result) == ["result"] else result
        # Cut after redaction, which could not recognise half a secret.
        if len(key_facts(result, 10**9)) > _ANSWER_CHARACTERS:
            result = self._runtime.gateway.store.redactor.value(result)
        return key_facts(result, _ANSWER_CHARACTERS) or f"{step.tool} returned nothing."


def _kept(calls: list[PlannedCall]) -> list[LocalCall]:
    return [
        LocalCall(call.tool.name, call.arguments, call.tool.input_schema, None, call.tool.description[:400])
        for call in calls
    ]


def _state_of(trace: Trace) -> LocalState:
    planned, choices = (
        [LocalCall(**call) for step in trace.steps for call in step.detail.get(key, ())]
        for key in ("planned", "choices")
    )
    return LocalState(planned, choices=choices * (trace.status == "needs_input"), chinese=has_chinese(trace.request))


def _picked(reply: str, choices: list[LocalCall]) -> LocalCall | None:
    """The choice that a reply gives by its number or its name."""
    said = unicodedata.normalize("NFKC", reply).strip(" .。").casefold()
    fitting = [
        call
        for number, call in enumerate(choices, 1)
        if said in (str(number), call.name.casefold(), call.name.casefold().partition(".")[2] or None)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _asking_which(choices: list[LocalCall]) -> str:
    lines = ["It is not clear that a tool fits, so nothing was called. To use one, give its number or name:", ""]
    for number, call in enumerate(choices, 1):
        about = re.split(r"\.\s|[。\n]", call.description.strip())[0][:120].rstrip(".")
        needs = " and ".join(each.name for each in _missing(call))
        lines.append(f"{number}. {call.name}{about and f': {about}'}.{needs and f' It needs {needs}.'}")
    return "\n".join(lines)


def _missing(call: LocalCall) -> list[Parameter]:
    return [each for each in parameters_of(call.schema) if each.required and not each.is_in(call.arguments)]


def _asking_for(call: LocalCall) -> str:
    about = {each.name: each.description[:160].rstrip(".") for each in _missing(call)}
    if len(about) > 1 and any(about.values()):
        listed = "\n".join(f"- {name}{text and f': {text}'}" for name, text in about.items())
        return f"{call.name} needs {' and '.join(about)}, which the request does not give.\n\n{listed}"
    wanted = [f"{name} ({text})" if text else name for name, text in about.items()]
    return f"{call.name} needs {' and '.join(wanted)}, which the request does not give."
