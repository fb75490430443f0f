"""The tools that one conversation can see, and the way to find the others."""

from __future__ import annotations

import asyncio
from math import inf

from workbench.agent.dialogue import Dialogue
from workbench.agent.host_tools import SEARCH_TOOLS, library_tools, reader, submitter
from workbench.agent.runtime import Runtime
from workbench.agent.shortlist import shortlist, tokens_of_all
from workbench.agent.task import HostTool, Task, ToolReply
from workbench.core.catalog import Tool
from workbench.core.jsontext import Json
from workbench.gateway.run import Run
from workbench.gateway.scope import Scope
from workbench.models.toolset import Toolset

_FOUND_PER_SEARCH = 5
_RANKED = 60
#: OpenAI takes at most 128.
_MOST_ON_OFFER = 120


class ModelOffer:
    def __init__(self, runtime: Runtime, run: Run, task: Task, scope: Scope, dialogue: Dialogue) -> None:
        self._runtime, self._run, self._task, self._scope, self._dialogue = runtime, run, task, scope, dialogue
        served = runtime.gateway.listing.offered(scope, run.bound)
        self._served = len(served)
        self._candidates = {tool.name: tool for tool in (*served, *(host.tool for host in task.host_tools))}
        self._standing = [
            *([HostTool(SEARCH_TOOLS, self._search)] if self.partial else []),
            *(library_tools(runtime.gateway, run, scope) if task.library else []),
            *([reader(dialogue, runtime.settings.result_characters)] if self._candidates or task.library else []),
            *([submitter(task.output)] if task.output else []),
        ]
        self.host_tools = {host.tool.name: host for host in (*task.host_tools, *self._standing)}

    @property
    def partial(self) -> bool:
        """Whether there are too many tools to offer them all."""
        limit = self._runtime.settings.max_tools
        return self._served > limit or len(self._task.host_tools) > limit

    @property
    def tools(self) -> list[Tool]:
        known = self._candidates | {host.tool.name: host.tool for host in self._standing}
        return [known[name] for name in self._dialogue.offered or () if name in known]

    def reads(self, name: str) -> bool:
        found = [self.host_tools[name].tool] if name in self.host_tools else self._matching(name)
        return all(tool.effect == "read" for tool in found)

    def real_name(self, name: str) -> str:
        """The tool meant by a name in the model's spelling that is not on offer now, such as one used earlier."""
        dotted = name.replace("__", ".", 1)
        return dotted if not self._matching(name) and self._matching(dotted) else name

    async def choose(self) -> None:
        """Decide what to offer for the task's request, and record it."""
        chosen = list(self._candidates.values())
        routing: Json = {}
        if self.partial:
            chosen, routing = await self._shortlist()
        self._dialogue.offered = [tool.name for tool in (*chosen, *(host.tool for host in self._standing))]
        tokens, total = Toolset(self.tools).tokens, len(self._candidates)
        facts = {"tools": self._dialogue.offered, "tokens": tokens, "available": total, **routing}
        if self.partial:
            facts["tokens_of_all"] = whole = tokens_of_all(self._candidates.values())
            text = f"Offered {len(chosen)} of {total:,} tools and a search for the rest: about {tokens:,} tokens"
            text += f" in place of {whole:,}. {routing.get('notice') or ''}"
        else:
            text = f"Offered {'the one tool' if total == 1 else f'all {total:,} tools'}: about {tokens:,} tokens."
        if chosen:
            self._run.note(text.strip(), parent=self._scope.parent, offered=facts)
        if self._scope.parent is None:
            self._run.trace.detail["offered"] = facts

    async def _shortlist(self) -> tuple[list[Tool], Json]:
        journal = self._dialogue.journal
        router = await self._runtime.router(list(self._candidates.values()))
        (route,) = await asyncio.to_thread(router.route, [self._task.prompt], _RANKED)
        # "And on floor 4?" names no tool; the ones that served the request before it will serve again.
        used = [entry["call"].partition(" {")[0] for entry in reversed(journal) if "call" in entry]
        used = [name for name in dict.fromkeys(used) if name in self._candidates][:4]
        first = [name for name in dict.fromkeys([*self._task.preferred, *used]) if name in self._candidates]
        scores = dict(zip(route.ranking, route.scores, strict=True)) | dict.fromkeys(first, inf)
        ranked = [(self._candidates[name], scores[name]) for name in dict.fromkeys([*first, *route.ranking])]
        settings = self._runtime.settings
        routing = {"router": router.method} | ({"notice": router.notice} if router.notice else {})
        return shortlist(ranked, settings, min(len(first) + 1, settings.max_tools)), routing

    async def _search(self, arguments: Json) -> ToolReply:
        offered = self._dialogue.offered
        assert offered is not None
        step = self._run.begin("note", SEARCH_TOOLS.name, arguments, self._scope.parent)
        query = arguments["query"]
        router = await self._runtime.router(list(self._candidates.values()))
        (route,) = await asyncio.to_thread(router.route, [query], _RANKED)
        named = [name for name, tool in self._candidates.items() if self.real_name(query) in (name, tool.bare_name)]
        ranking = list(dict.fromkeys([*named, *route.ranking]))
        new = [name for name in ranking if name not in offered][:_FOUND_PER_SEARCH]
        new = new[: max(0, _MOST_ON_OFFER - len(offered))]
        known = [name for name in ranking[:_FOUND_PER_SEARCH] if name in offered]
        offered += new
        toolset = Toolset(self.tools)
        step.result = f"Added {', '.join(new) or 'no tool'}. The tools now take about {toolset.tokens:,} tokens."
        step.detail["offered"] = {"tools": list(offered), "tokens": toolset.tokens}
        self._run.end(step)
        return ToolReply(
            {
                "now_callable": {toolset.offered_as(n): self._candidates[n].description[:200] for n in new},
                "already_callable": [toolset.offered_as(name) for name in known],
            }
        )

    def _matching(self, name: str) -> list[Tool]:
        return self._runtime.gateway.listing.catalog.matching(name)
