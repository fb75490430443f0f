"""How far each kind of run has got. It is all that a suspended run needs to go on in another process."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from workbench.agent.dialogue import Dialogue
from workbench.core.jsontext import Json


@dataclass
class CallState:
    """A single call, which is the run's one pending approval."""

    kind: Literal["call"] = "call"


@dataclass
class SkillState:
    skill: str
    input: Json
    #: The skill's steps that have ended.
    memo: Json = field(default_factory=dict)
    kind: Literal["skill"] = "skill"


@dataclass
class LocalCall:
    """A tool or skill that the local planner chose."""

    name: str
    arguments: Json
    schema: Json = field(default_factory=dict)
    #: None until the call is made.
    answer: str | None = None
    description: str = ""


@dataclass
class LocalState:
    calls: list[LocalCall] = field(default_factory=list)
    #: The tools to mention when none fits.
    nearest: list[str] = field(default_factory=list)
    #: The calls that the person is asked to choose among, when the planner is unsure.
    choices: list[LocalCall] = field(default_factory=list)
    courtesy: bool = False
    chinese: bool = False
    memo: Json = field(default_factory=dict)
    kind: Literal["local"] = "local"


@dataclass
class ModelState:
    request: str
    #: The skill that the person named.
    skill: str | None
    dialogue: Dialogue
    memo: Json = field(default_factory=dict)
    #: The status, answer and result of each skill that the model has run.
    ended: Json = field(default_factory=dict)
    kind: Literal["model"] = "model"


RunState = CallState | SkillState | LocalState | ModelState
