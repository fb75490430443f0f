"""The demo: the bundled packs on invented data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from workbench.app.base import Base, PathLike


class DemoApi(Base):
    @classmethod
    def demo(cls, home: PathLike | None = None, packs: Sequence[str] | None = None) -> Self:
        """A workbench on the bundled packs and their invented data, set up on first use.

        ``home`` defaults to WORKBENCH_DEMO_HOME, else ``~/workbench-demo``. ``packs`` starts only some of
        feedback, brand, netops and documents; the default is all whose extras are installed.
        """
        from workbench.app.demo.setup import set_up

        folder, left_out = set_up(home, [packs] if isinstance(packs, str) else packs)
        workbench = cls(folder)
        for server in left_out:
            workbench._server_configs.pop(server, None)
        return workbench
