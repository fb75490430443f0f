"""An executed notebook as one page: its text and outputs, without its code."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator

from nbformat import NotebookNode

from workbench.ui import kit
from workbench.ui.kit import Markup, el

_HIDDEN = {"remove-cell", "parameters", "injected-parameters"}
_ANSI = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def page_of(notebook: NotebookNode, title: str, language: str) -> str:
    return kit.page(title, list(_parts(notebook)), language=language)


def summary_of(notebook: NotebookNode) -> str:
    """What the cell tagged ``summary`` shows, as plain text."""
    cells = (cell for cell in notebook.cells if "summary" in cell.metadata.get("tags", ()))
    outputs = (output for cell in cells for output in cell.get("outputs", ()))
    return "\n".join(each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs).strip()


def _parts(notebook: NotebookNode) -> Iterator[Markup | None]:
    for cell in notebook.cells:
        if _HIDDEN & set(cell.metadata.get("tags", ())):
            continue
        if cell.cell_type == "markdown":
            yield kit.markdown(cell.source)
        for output in cell.get("outputs", ()):
            if output.get("name") == "stdout":
                yield el("pre", _ANSI.sub("", output.text))
            elif "data" in output:
                yield _richest(output.data)


def _richest(data: NotebookNode) -> Markup | None:
    if figure := data.get("application/vnd.plotly.v1+json"):
        return kit.chart(figure)
    # The notebook's own code chose to write this HTML. The page's policy keeps it off the network.
    if html := data.get("text/html"):
        return Markup(html)
    if svg := data.get("image/svg+xml"):
        return el("img", src="data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode(), alt="")
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            return el("img", src=f"data:{kind};base64,{data[kind]}", alt="", style="max-width:100%")
    if text := data.get("text/markdown"):
        return kit.markdown(text)
    if "application/vnd.jupyter.widget-view+json" in data:
        return None
    return el("pre", data.get("text/plain", ""))
