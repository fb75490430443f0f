"""A skill's run as a whole trace, which can be suspended and picked up again."""

from __future__ import annotations

from workbench.agent.skills.runner import Setting, SkillRun
from workbench.agent.skills.skill import Skill
from workbench.agent.suspended import Suspended
from workbench.core.jsontext import Json
from workbench.core.trace import Trace


async def run_skill(setting: Setting, suspended: Suspended, skill: Skill, given: Json) -> Trace:
    """Run the skill in ``setting.run``, and end or suspend that run."""
    outcome = await SkillRun(setting, skill, given).finish()
    if outcome.status in ("awaiting_approval", "needs_input"):
        state = {"kind": "skill", "skill": skill.name, "input": given, "memo": setting.memo}
        return suspended.suspend(setting.run, state, outcome.status, outcome.answer)
    return setting.run.finish(outcome.status, outcome.answer, outcome.result)


async def continue_skill(setting: Setting, suspended: Suspended, state: Json, more_input: Json | None = None) -> Trace:
    """Go on from a suspended state. Steps that ended are not run again."""
    setting.memo = state["memo"]
    return await run_skill(setting, suspended, setting.skills[state["skill"]], state["input"] | (more_input or {}))
