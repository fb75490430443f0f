"""The field below a table in which a person names the right tools."""

from __future__ import annotations

import ipywidgets

from workbench.core.catalog import Catalog
from workbench.core.errors import WorkbenchError


class ToolChoice:
    def __init__(self, tools: Catalog) -> None:
        self._tools = tools
        self.field = ipywidgets.Combobox(
            options=tools.names,
            description="Correct to",
            placeholder="Type a tool's name; join several with +",
        ).add_class("wb-choose")
        self.box = ipywidgets.Box([self.field]).add_class("wb-form")

    def names(self) -> list[str]:
        """The full names of what was typed."""
        names = [name.strip() for name in self.field.value.split("+") if name.strip()]
        if not names:
            raise WorkbenchError('Type the right tool in "Correct to", below the table, and then choose Correct.')
        return [self._tools[name].name for name in names]
