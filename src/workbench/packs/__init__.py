"""The bundled packs. Each is an ordinary MCP server, with its skills, probes and cases beside it.

A pack's ``__init__`` defines ``PACK`` and imports nothing heavy. Its ``server`` module defines
``build(data, part)``, and its ``demo`` module ``prepare(data)`` and ``scenario(data, weeks_ago)``.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from workbench.core.errors import UsageError, did_you_mean, missing_extra
from workbench.core.jsontext import Json

NAMES = ("feedback", "brand", "netops", "documents")
#: Set to 1 by the demo, whose calls say what time it is so that earlier weeks can be played.
SAMPLE_CLOCK = "WORKBENCH_SAMPLE_CLOCK"


@dataclass(frozen=True)
class Pack:
    name: str
    summary: str
    #: Top-level modules that the extra of the same name installs.
    requires: tuple[str, ...] = ()
    #: For a pack of several processes, each one's name (its server name in the demo) and what it does.
    parts: dict[str, str] = field(default_factory=dict)
    #: Variables that the demo gives the pack's servers, such as the invented credentials of a lab.
    demo_env: dict[str, str] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        """Holds ``skills/``, ``probes.yaml`` and ``cases.jsonl``."""
        return Path(__file__).parent / self.name

    @property
    def installed(self) -> bool:
        return all(find_spec(module) for module in self.requires)

    def require(self) -> None:
        if not self.installed:
            raise missing_extra(f"The {self.name} pack", self.name)


@dataclass(frozen=True)
class DemoAction:
    """One thing that the demo does: call a tool, run a skill, or ask the local planner."""

    kind: Literal["call", "run", "ask"]
    #: The tool, the skill or the request.
    target: str
    arguments: Json = field(default_factory=dict)
    #: When in its week it happens, from 0 (Monday 00:00) to 1. The current week ends now.
    when: float = 0.5
    #: The sample's decision, should the run wait for approval. None leaves it waiting.
    approve: bool | None = None
    #: The sample's verdict on whatever the run finds.
    verdict: Literal["confirmed", "false_positive"] | None = None


def load(name: str) -> Pack:
    if name not in NAMES:
        raise UsageError(f'No pack "{name}".{did_you_mean(name, NAMES)} The packs are {", ".join(NAMES)}.')
    pack: Pack = import_module(f"workbench.packs.{name}").PACK
    return pack
