"""The page that lists a folder's reports."""

from __future__ import annotations

from datetime import tzinfo
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from workbench.core.rates import counted
from workbench.store.database import Store
from workbench.store.reports import ReportRun, ReportRuns
from workbench.tables.write import replacing
from workbench.ui import kit
from workbench.ui.kit import el

_MARK = "data-wb-report-index"


def failed_notebook(html: Path) -> Path:
    return html.with_suffix(".failed.ipynb")


def write_index(store: Store, folder: Path, zone: tzinfo, locks: Path) -> None:
    """Write ``index.html``, unless a file of that name is someone else's."""
    path = folder / "index.html"
    with FileLock(locks / "index.lock"):
        if path.exists() and _MARK.encode() not in path.read_bytes():
            return
        runs = [run for run in ReportRuns(store).in_folder(folder) if _file(run).exists()]
        failed = sum(not run.ok for run in runs)
        rows = [
            [
                el("a", run.name, href=quote(_file(run).name)),
                kit.join(el("span", run.period, style="white-space:nowrap"), not run.complete and kit.muted(" so far")),
                run.language,
                kit.status("ok" if run.ok else "failed"),
                kit.shorten(run.summary.strip().partition("\n")[0], 260),
                el("span", kit.moment(run.at, zone)[:16], style="white-space:nowrap"),
            ]
            for run in runs
        ]
        body = [
            el("h1", "Reports", **{_MARK: True}),
            el("p", counted(len(runs) - failed, "report"), f"; {counted(failed, 'run')} failed." if failed else "."),
            kit.table(rows, ["Report", "Period", "Language", "Run", "In short", "Made"], most=5000),
        ]
        with replacing(path) as draft:
            draft.write_text(kit.page("Reports", body), encoding="utf-8")


def _file(run: ReportRun) -> Path:
    return Path(run.path) if run.ok else failed_notebook(Path(run.path))
