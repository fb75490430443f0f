"""The findings that were filed, so that any MCP host can ask for a report without holding them all."""

from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ConfigDict

from workbench.core.finding import Severity
from workbench.core.jsontext import Json, content_hash, dumps
from workbench.tables.read import read_rows


class Reported(BaseModel):
    """A finding. Its other fields are kept."""

    model_config = ConfigDict(extra="allow")

    subject: str
    kind: str
    severity: Severity = "info"
    confidence: float = 1.0
    summary: str = ""
    evidence: list[Json] = []
    key: str = ""

    @property
    def identity(self) -> str:
        return self.key or content_hash([self.subject, self.kind, self.summary])

    def row(self) -> Json:
        return {"id": self.identity, **self.model_dump()}


def save(folder: Path, findings: list[Reported], now: float, trace_id: str | None) -> None:
    """A file a day, so that a report reads only the days that it covers."""
    moment = datetime.fromtimestamp(now, UTC)
    (days := folder / "findings").mkdir(parents=True, exist_ok=True)
    with FileLock(days / ".lock"), (days / f"{moment:%Y-%m-%d}.jsonl").open("a", encoding="utf-8") as day:
        for finding in findings:
            # A report names an image and its box. The picture itself stays where it is.
            evidence = [{**piece, "image": ""} if "image" in piece else piece for piece in finding.evidence]
            filed = {"evidence": evidence, "created_at": moment.isoformat(timespec="seconds"), "trace_id": trace_id}
            day.write(dumps(finding.row() | filed) + "\n")


def since(folder: Path, start: datetime) -> list[Json]:
    """The latest filing of each finding."""
    days = sorted(path for path in (folder / "findings").glob("*.jsonl") if path.stem >= f"{start:%Y-%m-%d}")
    rows = (row.values for day in days for row in read_rows(day, bad=[]))
    return list({row["id"]: row for row in rows if row["created_at"] >= start.isoformat()}.values())
