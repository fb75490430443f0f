"""The rollouts in force, as this process knows them."""

from __future__ import annotations

from dataclasses import dataclass

from workbench.core import clock
from workbench.core.catalog import Tool
from workbench.core.errors import StoreError
from workbench.core.loop_thread import on_loop
from workbench.rollouts.traffic import rollback_rule
from workbench.rollouts.traffic.maps import Maps
from workbench.store.database import Store
from workbench.store.rollouts import Rollouts, StoredRollout

_CHEAP_CALLS = 300
_PAUSE_A_CALL = 0.0005


@dataclass(frozen=True)
class Replacement:
    """What a rollout says about one of its old tools."""

    rollout: StoredRollout
    #: As the dossier has it, for when its server no longer does.
    old: Tool
    maps: Maps


class ActiveRollouts:
    """With ``follow=False``, as in a replay, it stays empty."""

    def __init__(self, store: Store, *, follow: bool = True) -> None:
        self._store, self.stored = store, Rollouts(store)
        self.version = 0
        #: By the name of the old tool.
        self.replacements: dict[str, Replacement] = {}
        #: By the name of the new tool.
        self.arriving: dict[str, StoredRollout] = {}
        self._follow = follow
        self._enforced: dict[str, tuple[float, float]] = {}
        self._due: dict[str, StoredRollout] = {}

    def sync(self) -> None:
        """Take in what any process has changed. With no change this is one indexed look-up."""
        try:
            self._sync()
        except StoreError:
            # The proxy goes on while a shared store is away, with the rollouts that it knew.
            if not self._store.behind:
                raise

    def _sync(self) -> None:
        if self._follow and (version := self.stored.version()) != self.version:
            in_force = self.stored.in_force()
            self.replacements = {
                name: Replacement(rollout, Tool.from_definition(old["definition"]), Maps.model_validate(old["maps"]))
                for rollout in in_force
                for name, old in rollout.dossier["old"].items()
            }
            self.arriving = {rollout.new: rollout for rollout in in_force if rollout.new}
            self.version = version

    def enforce_rule(self, rollout: StoredRollout) -> None:
        """Apply its rollback rule; under heavy traffic, only as often as keeps the cost a small share of the time."""
        if self._store.shared and on_loop():
            self._due[rollout.id] = rollout
            return
        at, pause = self._enforced.get(rollout.id, (0.0, 0.0))
        if abs(clock.now() - at) >= pause:
            try:
                read = rollback_rule.enforce(self.stored, rollout)
            except StoreError:
                # A locked or full store must not fail the call. The next one tries again.
                return
            self._enforced[rollout.id] = (clock.now(), read * _PAUSE_A_CALL if read > _CHEAP_CALLS else 0.0)
            self.sync()

    async def enforce_due(self) -> None:
        """On a shared store, the event loop only notes the rules to apply. This applies them."""
        while self._due:
            _, rollout = self._due.popitem()
            if not self._store.behind:
                await self._store.aside(self.enforce_rule, rollout)

    def is_on_trial(self, name: str) -> bool:
        """Whether this is a new tool that models must reach only through the old name, so that the shares hold."""
        rollout = self.arriving.get(name)
        return bool(rollout and rollout.dossier["new"]["hidden"] and not rollout.old_is_withdrawn)
