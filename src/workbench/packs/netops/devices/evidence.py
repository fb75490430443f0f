"""The results of other tools, as the tools that draw conclusions take them. Further keys are kept as evidence."""

from __future__ import annotations

from pydantic import AwareDatetime, BaseModel, ConfigDict

from workbench.core.finding import Severity
from workbench.core.jsontext import Json


class Piece(BaseModel):
    model_config = ConfigDict(extra="allow")

    def shown(self, label: str) -> Json:
        return {"label": label, "data": self.model_dump(mode="json", exclude_none=True)}


class Problem(Piece):
    kind: str
    severity: Severity
    summary: str
    summary_zh: str = ""
    port: str = ""
    data: Json = {}


class Reading(Piece):
    device: str
    state: str
    location: str = ""
    problems: list[Problem] = []


class Alarm(Piece):
    time: AwareDatetime
    device: str
    kind: str
    severity: Severity
    message: str
    subject: str = ""
    open: bool = True
    count: int = 1

    def shown(self, label: str = "Alarm") -> Json:
        return {"label": f"{label}, {self.time:%Y-%m-%d %H:%M}, {self.device}", "text": self.message}


class Radio(Piece):
    channel: int | None = None
    clients: int = 0
    channel_use_percent: int = 0
    interference_percent: int | None = None
    interference_check: str = "passed"
    quietest_channel: int | None = None


class AccessPoint(Piece):
    name: str
    state: str = "up"
    switch: str = ""
    port: str = ""
    controller: str = ""
    radios: list[Radio] = []


class Edit(Piece):
    section: str
    added: list[str] = []
    removed: list[str] = []


class Change(Piece):
    device: str
    time: AwareDatetime
    #: False when the device does not say when it was changed, and ``time`` is when the change was noticed.
    time_exact: bool = True
    edits: list[Edit] = []
