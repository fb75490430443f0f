"""The ``[evals]`` section of ``workbench.toml``."""

from __future__ import annotations

from pydantic import Field

from workbench.text.structured import Strict


class EvalSettings(Strict):
    #: Requests to a model at one time.
    concurrency: int = Field(default=8, ge=1, le=256)
    requests_per_minute: float | None = Field(default=None, gt=0)
    #: The most that one run may spend, in the currency of ``[prices]``.
    max_cost: float = Field(default=5.0, ge=0)
    #: A model is offered the router's best tools when the catalog has more than this. 0 offers them all.
    shortlist: int = Field(default=15, ge=0)
    #: What a model is told before the request.
    system: str = (
        "Call the tools that the user's request needs, all in this turn. If it needs none of them, answer in words."
    )
    #: The longest wait between two looks at a Message Batch.
    batch_poll_seconds: float = Field(default=30, gt=0)
