"""The ``[routing]`` section of ``workbench.toml``."""

from __future__ import annotations

from pydantic import Field

from workbench.text.structured import Strict


class RoutingSettings(Strict):
    #: A name on the Hugging Face hub, or a folder. Unset: the built-in models.
    model: str | None = None
    #: Below this confidence the router selects no tool. Unset: the method's own threshold.
    min_confidence: float | None = Field(default=None, ge=0, le=1)
    #: Whether the requests of conversations that succeeded are examples for the tools that served them.
    learn_from_traffic: bool = True
