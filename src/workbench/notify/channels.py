"""Where messages go, and what a message is."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from workbench.core.errors import WorkbenchError
from workbench.core.jsontext import Json
from workbench.text.structured import Strict

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)\}")


class NotifyError(WorkbenchError):
    """A message was not delivered. The text never holds the channel's address, which is a secret."""


@dataclass(frozen=True)
class Message:
    """Plain text: no channel reads markup or mentions in it."""

    title: str
    text: str
    #: For programs. Only a webhook and the outbox carry it.
    data: Json = field(default_factory=dict)
    #: Only e-mail carries them.
    attachments: tuple[Path, ...] = ()


class Channel(Strict):
    """One destination. ``url``, ``secret``, ``user`` and ``password`` may be ``${VARIABLE}``."""

    kind: Literal["outbox", "dingtalk", "feishu", "wecom", "slack", "webhook", "email"]
    url: str = Field("", repr=False)
    #: The signing secret of a DingTalk or Feishu robot, or of a webhook.
    secret: str = Field("", repr=False)
    host: str = ""
    port: int | None = Field(None, gt=0, lt=65536)
    security: Literal["starttls", "tls", "none"] = "starttls"
    user: str = ""
    password: str = Field("", repr=False)
    sender: str = ""
    to: tuple[str, ...] = ()
    timeout: float = Field(10, gt=0, le=120)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needed = {"outbox": (), "email": ("host", "sender", "to")}.get(self.kind, ("url",))
        if missing := [name for name in needed if not getattr(self, name)]:
            raise ValueError(f"a channel of kind {self.kind} needs {' and '.join(missing)}")
        return self


class NotifySettings(Strict):
    """Channels by name. With none, messages go to the local outbox."""

    channels: dict[str, Channel] = Field(default_factory=dict)

    @property
    def destinations(self) -> dict[str, Channel]:
        return self.channels or {"outbox": Channel(kind="outbox")}


def expanded(value: str) -> str:
    def variable(match: re.Match[str]) -> str:
        if not os.environ.get(match[1]):
            raise NotifyError(f"the variable {match[1]} is not set")
        return os.environ[match[1]]

    return _VARIABLE.sub(variable, value)
