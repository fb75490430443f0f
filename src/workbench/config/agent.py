"""The ``[agent]`` table of ``workbench.toml``."""

from __future__ import annotations

from pydantic import Field

from workbench.text.structured import Strict


class AgentSettings(Strict):
    model: str = "local"
    #: What its conversations are recorded under. With no version, the model's name stands for one.
    name: str = "workbench"
    version: str | None = None
    environment: str | None = None
    #: Added to the system text of every request.
    instructions: str = ""

    max_rounds: int = Field(20, ge=1)
    max_tokens: int = Field(500_000, ge=1)
    #: Time spent waiting for a person does not count.
    max_seconds: float = Field(600, gt=0)
    #: Unset: all the calls of a turn run, at the same time.
    calls_per_turn: int | None = Field(None, ge=1)

    #: A catalog of up to this many tools is offered whole. When it is set, it also bounds a shortlist.
    max_tools: int = Field(15, ge=1)
    #: What the definitions on a shortlist may take.
    tool_tokens: int = Field(3_400, ge=1)
    #: A longer result is excerpted.
    result_characters: int = Field(12_000, ge=500)
    #: A longer conversation is shortened.
    context_tokens: int = Field(100_000, ge=1_000)

    #: How long a cell waits for a click before it leaves the run suspended.
    wait_seconds: float = Field(900, gt=0)
