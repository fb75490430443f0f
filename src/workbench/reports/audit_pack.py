"""One trace as a file to hand over, and the same trail embedded in the documents that it rendered."""

from __future__ import annotations

import hashlib
import logging
from datetime import tzinfo
from pathlib import Path

from workbench.core.errors import UsageError, WorkbenchError
from workbench.core.trace import Trace
from workbench.exchange.sealed_files import sealed_html, trail_element
from workbench.exchange.trail import Trail
from workbench.provenance import Provenance
from workbench.provenance.checker import check, rendered
from workbench.store.database import Store
from workbench.tables.write import replacing
from workbench.ui import kit
from workbench.ui.kit import Markup, el
from workbench.ui.traces import provenance_view, trace_view

_WHAT_IT_PROVES = (
    "The hash is not a signature. It shows a change made without recomputing it, and, if you kept it somewhere else, "
    "any change to the steps or the answer. It does not show who made the run, or that the tools told the truth."
)
_log = logging.getLogger(__name__)


def write_pack(store: Store, trace_id: str | None, path: Path, zone: tzinfo) -> Path:
    trail = Trail.of(store, trace_id)
    if path.suffix.lower() != ".html":
        raise UsageError(f"An audit pack is one HTML file. End the name {path.name} with .html.")
    if not trail.seal:
        raise UsageError(f"Trace {trail.trace.id[:8]} is still running.")
    title = f"Audit pack {trail.trace.id[:8]}"
    page = kit.page(title, el("h1", title), _decision_trail(trail, check(trail.trace), zone))
    with replacing(path) as draft:
        draft.write_bytes(sealed_html(_before_end(page, trail_element(trail))))
    return path


def embed_in_documents(store: Store, trace: Trace, zone: tzinfo) -> None:
    """A file is touched only if it is on this machine and is, byte for byte, the one that the tool reported."""
    for document in rendered(trace):
        path = Path(str(document["path"]))
        try:
            if path.suffix in (".html", ".docx") and path.is_file():
                content = path.read_bytes()
                if hashlib.sha256(content).hexdigest() == document["sha256"]:
                    with replacing(path) as draft:
                        draft.write_bytes(_with_trail(content, path.suffix, Trail.of(store, trace.id), zone))
        except (OSError, ValueError, ImportError, WorkbenchError) as error:
            _log.warning("%s was saved without its trail: %s", path.name, error)


def _with_trail(content: bytes, suffix: str, trail: Trail, zone: tzinfo) -> bytes:
    provenance = check(trail.trace)
    if suffix == ".docx":
        from workbench.reports.word_comments import with_comments

        return with_comments(content, trail, provenance)
    summary = el("summary", f"How this document was made · {provenance.summary}")
    fold = el("details", summary, kit.rich(_decision_trail(trail, provenance, zone)), style="margin-top:3rem")
    block = str(el("div", fold, cls="wb-page", style="background:none")) + trail_element(trail)
    return sealed_html(_before_end(content.decode(), block))


def _before_end(page: str, addition: str) -> str:
    before, end, after = page.rpartition("</body>")
    return before + addition + end + after if end else page + addition


def _decision_trail(trail: Trail, provenance: Provenance, zone: tzinfo) -> Markup:
    trace = trail.trace
    offered = trace.detail.get("offered", {}).get("tools")
    tools = [
        (tool.name, tool.effect, tool.description) for tool in trail.catalog if not offered or tool.name in offered
    ]
    reasons = [
        (step.step, kit.prose(step.result), ", ".join(step.detail["calls"]))
        for step in trace.steps
        if step.kind == "model" and step.result and step.detail.get("calls")
    ]
    approvals = [
        (
            step.step,
            step.tool,
            "approved" if said["approved"] else "rejected",
            said.get("by"),
            said["reason"],
            kit.moment(said["at"], zone),
        )
        for step in trace.steps
        if (said := step.detail.get("approval"))
    ]
    return kit.view(
        kit.section("Request", kit.prose(trace.request)),
        kit.section("Output, and where it came from", provenance_view.provenance_body(provenance)),
        kit.section("Steps", trace_view.trace_body(trace, zone, answer=False)),
        kit.section(
            "The model's stated reasons", kit.table(reasons, ["Step", "Said", "Then called"], empty="None given.")
        ),
        kit.section(
            "Approvals",
            kit.table(approvals, ["Step", "Tool", "Decision", "By", "Reason", "When"], empty="None asked for."),
        ),
        kit.section(
            "Tools offered", kit.fold(f"{len(tools):,} in all", kit.table(tools, ["Tool", "Effect", "Description"]))
        ),
        kit.section(
            "Integrity",
            kit.facts({"Trace": kit.code(trace.id), "Final hash": kit.code(trail.seal)}),
            el("p", "Check this file with ", kit.code("workbench verify FILE"), ". ", _WHAT_IT_PROVES),
        ),
        styles=(*trace_view.STYLES, *provenance_view.STYLES),
    )
