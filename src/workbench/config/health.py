"""The ``[checkup]`` and ``[rollouts]`` sections of ``workbench.toml``."""

from __future__ import annotations

from datetime import date, datetime
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from workbench.text.structured import Strict

Tier = Literal["core", "regular", "edge"]


class Dependency(Strict):
    """Something outside that tools need: an endpoint, a credential or a package."""

    name: str
    #: Patterns of the tools that need it.
    tools: list[str] = Field(min_length=1)
    url: str | None = Field(None, pattern=r"^https?://")
    expires: date | None = None
    #: The major version of the package ``name`` that the tools were written for.
    major: int | None = Field(None, ge=0)
    #: The site-packages or node_modules folder that holds the package. Unset: the workbench's own environment.
    folder: str | None = None

    @field_validator("expires", mode="before")
    @classmethod
    def _day(cls, value: Any) -> Any:
        return value.date() if isinstance(value, datetime) else value

    @field_validator("tools", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _says_what_to_check(self) -> Self:
        if self.url is None and self.expires is None and self.major is None:
            raise ValueError("give at least one of url, expires and major")
        return self


class CheckupSettings(Strict):
    #: Labelled requests, for the check of descriptions. Unset: the workspace's file named "cases", if it has one.
    cases: str | None = None
    #: The model that proposes and tests new descriptions. Unset: none is asked.
    model: str | None = None
    #: Tools that are probed at one time.
    concurrency: int = Field(8, ge=1, le=64)
    #: The least rise of its median for which a tool is called slower. Probes need five times this, the audit twice.
    slower_ms: float = Field(50, ge=0)
    unused_days: int = Field(30, ge=1, le=90)
    expiry_days: int = Field(14, ge=0)
    #: Patterns of tools, with the tier that they have whatever their use.
    tiers: dict[str, Tier] = Field(default_factory=dict)
    dependencies: list[Dependency] = Field(default_factory=list)


class RollbackRule(Strict):
    #: How far the new tool's success may be under the old one's, in percentage points.
    points: float = Field(5, gt=0, le=100)
    minutes: float = Field(10, ge=0)
    min_calls: int = Field(20, ge=2)
    #: How many times the old tool's median latency the new one's may be, once it is also ``slower_ms`` above it.
    slower: float = Field(2, gt=1)
    slower_ms: float = Field(100, ge=0)


class RolloutSettings(RollbackRule):
    observe_days: float = Field(14, ge=0)
    #: Let a checkup retire read-only tools that nobody calls and no skill names.
    auto_retire: bool = False
