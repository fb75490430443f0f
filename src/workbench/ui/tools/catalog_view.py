"""How a catalog, a tool and the state of the servers look."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from inspect import cleandoc
from typing import TYPE_CHECKING

from workbench.core.catalog import Catalog, Effect, Tool
from workbench.core.display import static_html
from workbench.core.rates import counted
from workbench.ui import kit
from workbench.ui.kit import Cell, Column, Markup, el, join
from workbench.ui.widgets.schema_fields import fields_of

if TYPE_CHECKING:
    from workbench.client.pool import ServerState

STATIC_TOOLS = 600
#: A larger catalog's static form leaves the parameters out, to keep the notebook small.
DETAILED_TOOLS = 80

#: Where a docstring's sentence was broken to fit its source file.
_WRAPPED = re.compile(r"(?<=.{59}[^\n.:])\n(?=[a-z]+\b(?!:))")
EFFECT_TONES: dict[Effect, kit.Tone] = {"read": "neutral", "write": "warn", "destructive": "bad"}
_COLUMNS = (
    Column("name", "Tool", "34%", least=320),
    Column("effect", "Effect", "104px"),
    Column("description", "Description", least=300),
)


@static_html.register
def _catalog_view(catalog: Catalog) -> str:
    return kit.view(catalog_body(catalog))


def catalog_body(catalog: Catalog) -> Markup:
    tools = list(catalog)[:STATIC_TOOLS]
    rows = [[tool.name, Cell(effect_badge(tool), tool.effect), kit.shorten(tool.description, 240)] for tool in tools]
    details = [_tool_detail(tool) for tool in tools] if len(tools) <= DETAILED_TOOLS else None
    empty = "Add a server with %mcp connect, or see why one failed with %mcp servers."
    return join(
        catalog_headline(catalog),
        kit.table(rows, _COLUMNS, details=details, most=STATIC_TOOLS, total=len(catalog), empty=empty),
    )


def catalog_headline(catalog: Catalog) -> Markup:
    servers = {tool.server for tool in catalog} - {""}
    effects = Counter(tool.effect for tool in catalog)
    title = counted(len(catalog), "tool") + (f" on {counted(len(servers), 'server')}" if servers else "")
    return kit.headline(title, *(f"{effects[effect]:,} {effect}" for effect in EFFECT_TONES if effects[effect]))


def effect_badge(tool: Tool) -> Markup:
    return kit.badge(tool.effect, EFFECT_TONES[tool.effect], sign=False)


def description(tool: Tool) -> Markup:
    text = _WRAPPED.sub(" ", cleandoc(tool.description[:20_000]))
    return kit.prose(text or kit.muted("This tool has no description."))


def servers_sentence(states: Sequence[ServerState]) -> str:
    if not states:
        return "No servers are configured. Try %mcp connect --demo, or give a file, a URL or -- COMMAND."
    up = [state for state in states if state.state == "connected"]
    count = (
        counted(len(states), "server") if len(up) == len(states) else f"{len(up)} of {counted(len(states), 'server')}"
    )
    return f"Connected to {count}, with {counted(sum(state.tools for state in up), 'tool')}"


def servers_body(states: Sequence[ServerState], below: str) -> Markup:
    badges = [
        kit.badge(
            f"{state.name} · {state.tools if state.state == 'connected' else state.state}", kit.tone_of(state.state)
        )
        for state in states
    ]
    title = el("div", el("b", servers_sentence(states)), " ", badges, cls="wb-row")
    return el("div", title, el("div", kit.muted(below)), server_errors(states))


def server_errors(states: Sequence[ServerState]) -> Markup:
    return join(kit.notice(el("b", state.name), kit.prose(state.error), tone="bad") for state in states if state.error)


def _tool_detail(tool: Tool) -> Markup:
    rows = [
        [kit.code(field.name), field.summary, "required" if field.required else "", field.description]
        for field in fields_of(tool.input_schema)
    ]
    return join(description(tool), kit.table(rows, ["Parameter", "Type", "Needed", "Meaning"], empty="No parameters."))
