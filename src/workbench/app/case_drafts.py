"""Drafting cases for a team that has no labels."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from workbench.app.services import PathLike, Services
from workbench.config.evals import EvalSettings
from workbench.core.catalog import Catalog
from workbench.core.display import remark
from workbench.core.errors import UsageError, did_you_mean
from workbench.evals import conversation_drafts, tool_drafts
from workbench.evals.asking import Asker
from workbench.evals.case import DRAFT, some_names
from workbench.evals.case_files import add_cases
from workbench.evals.catalog_files import CatalogSource, read_catalog
from workbench.evals.labels import meant_by
from workbench.models import LOCAL, open_model
from workbench.store.conversations import Among, Conversations

#: Each source, with the most cases that a tool gets by default.
_SOURCES = {"conversations": 30, "tools": 5}


def draft_cases(
    services: Services,
    source: str,
    tools: CatalogSource | None,
    model: str | None,
    per_tool: int | None,
    path: PathLike | None,
    among: Among,
) -> pd.DataFrame:
    if source not in _SOURCES:
        raise UsageError(
            f'Cases are drafted from "conversations" or "tools", not "{source}".{did_you_mean(source, _SOURCES)}'
        )
    per_tool = _SOURCES[source] if per_tool is None else per_tool
    if per_tool < 1:
        raise UsageError(f"per_tool must be 1 or more, not {per_tool}.")
    catalog = Catalog() if tools is None else read_catalog(tools)
    if source == "conversations":
        if model is not None:
            raise UsageError('A model drafts from "tools". Conversations need none.')
        conversations = Conversations(services.store)
        conversations.known(among.agent, among.version)
        rows, notes = conversation_drafts.draft(conversations, among, catalog, per_tool)
    elif not (catalog := catalog or services.catalog()):
        raise UsageError("There are no tools to draft from. Connect a server, or give a saved catalog as tools.")
    elif model is None or model == LOCAL:
        rows, notes = tool_drafts.from_definitions(catalog, per_tool)
    else:
        settings = services.settings.section("evals", EvalSettings)
        asker = Asker(services.store, open_model(model, services.settings), settings)
        rows, notes = services.loop.run(tool_drafts.from_model, asker, model, catalog, per_tool, settings.concurrency)
    if not rows:
        raise UsageError("\n".join(notes))
    covered = {tool.name for row in rows for name in row["expected"] for tool in meant_by(name, catalog)}
    if untested := set(catalog.names) - covered:
        notes.append(f"Tools with no case: {some_names(untested)}.")
    where = f'wb.confirm_cases("{path}")' if path is not None else "wb.confirm_cases, once they are saved with path="
    notes.append(f'Each has the tag "{DRAFT}" until you remove it, or confirm it in {where}.')
    if path is not None:
        add_cases(Path(path).expanduser(), rows)
    remark("\n".join(notes))
    frame = pd.DataFrame(rows)
    frame.attrs["notes"] = notes
    return frame
