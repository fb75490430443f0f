"""Replacing and retiring tools."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from workbench.app.clinic import WithClinic
from workbench.core.jsontext import Json
from workbench.core.trace import timestamps

if TYPE_CHECKING:
    import pandas as pd

    from workbench.health.rollout import Rollout

_SHADOW_WAIT = 2.0


class RolloutsApi(WithClinic):
    def replace(
        self,
        old: str,
        new: str,
        *,
        arguments: Json | Sequence[Json] | None = None,
        result: Json | Sequence[Json] | None = None,
        examples: Sequence[Json] = (),
        key: str | None = None,
        ignore: Sequence[str] = (),
        rule: Json | None = None,
        reason: str = "",
    ) -> Rollout:
        """Begin to move the calls of ``old`` to ``new``, with shadows first. Callers keep the old name and contract.

        ``arguments`` and ``result`` are maps, such as ``{"user_id": "uid"}``, checked against ``examples`` of old
        arguments and against stored calls. ``key`` is the argument that decides who gets the new tool. Shadows are
        not compared on the fields in ``ignore``. ``rule`` overrides the rollback rule of ``[rollouts]``.
        """
        maps = {"arguments": arguments, "result": result, "examples": examples}
        olds = {old: maps} if isinstance(old, str) else dict.fromkeys(old, maps)
        return self.merge(olds, new, key=key, ignore=ignore, rule=rule, reason=reason)

    def merge(
        self,
        old: Sequence[str] | Mapping[str, Json | None],
        new: str,
        *,
        key: str | None = None,
        ignore: Sequence[str] = (),
        rule: Json | None = None,
        reason: str = "",
    ) -> Rollout:
        """``replace`` for several tools at once. ``old`` lists them, or gives each its maps:
        ``{"tool": {"arguments": ..., "result": ..., "examples": ...}}``.
        """
        from workbench.health.replacing import replace

        olds = old if isinstance(old, Mapping) else dict.fromkeys([old] if isinstance(old, str) else old)
        return self.rollout(replace(self._clinic, olds, new, key=key, ignore=ignore, rule=rule, reason=reason))

    def retire(self, tool: str, reason: str = "") -> Rollout:
        """Hide a tool from models. A person and a skill's fixed steps can still call it; ``rollback()`` restores it."""
        from workbench.health.replacing import retire

        return self.rollout(retire(self._clinic, tool, reason))

    def rollout(self, id: str | None = None) -> Rollout:
        """A rollout by its id, or the latest that a tool is part of. The default is the latest."""
        from workbench.health.rollout import Rollout, find_rollout

        return Rollout(self._clinic, find_rollout(self._clinic, id), _panel)

    def rollouts(self) -> pd.DataFrame:
        """A row a rollout, oldest first: id, kind, old, new, stage, since."""
        import pandas as pd

        from workbench.health.rollout import watched

        rows = [
            (each.id, each.dossier["kind"], ", ".join(each.old), each.new, each.stage, each.stage_since)
            for each in watched(self._clinic)
        ]
        frame = pd.DataFrame(rows, columns=["id", "kind", "old", "new", "stage", "since"])
        return frame.assign(since=timestamps(frame["since"]))

    def close(self) -> None:
        """Stop the servers. What is in the store can still be read afterwards."""
        try:
            # A command that makes one call would otherwise never leave a shadow.
            if not self._closed and "gateway" in vars(self) and self.gateway.shadows.busy:
                self.loop.run(self.gateway.shadows.settle, _SHADOW_WAIT)
        finally:
            super().close()


def _panel(rollout: Rollout) -> Any:
    from workbench.ui.health_panels import RolloutPanel

    return RolloutPanel(rollout)
