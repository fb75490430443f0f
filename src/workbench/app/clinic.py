"""The parts of a Workbench that checkups and rollouts share."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from workbench.app.evals import EvalsApi

if TYPE_CHECKING:
    from workbench.health.clinic import Clinic


class WithClinic(EvalsApi):
    @cached_property
    def _clinic(self) -> Clinic:
        from workbench.health.clinic import Clinic

        return Clinic(
            self.workspace,
            self.settings,
            self.store,
            lambda: self.loop,
            self.gateway,
            lambda: self._agent,
            self.evaluate,
            self._server_configs,
            lambda: not self._closed,
        )
