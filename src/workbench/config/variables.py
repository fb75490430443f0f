"""The ``${...}`` variables of the hosts' server files."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.config import credentials
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json

_VARIABLE = re.compile(r"\$\{(?:(env|input):(?!-))?([\w./-]+?)(?::-([^}]*))?\}")


class Variables:
    """Expands one entry, and remembers the secrets that it put in."""

    def __init__(self, folder: Path, inputs: Mapping[str, Json]) -> None:
        self._inputs = inputs
        self._values = {
            **os.environ,
            **dict.fromkeys(("workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR"), str(folder)),
            **dict.fromkeys(("pathSeparator", "/"), os.sep),
            "workspaceFolderBasename": folder.name,
            "userHome": str(Path.home()),
        }
        self.secrets: set[str] = set()

    def define(self, values: Mapping[str, str]) -> None:
        self._values.update(values)

    def expand(self, value: Any) -> Any:
        if isinstance(value, str | os.PathLike):
            return _VARIABLE.sub(self._replacement, str(value))
        if isinstance(value, Mapping):
            return {key: self.expand(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.expand(item) for item in value]
        return value

    def _replacement(self, match: re.Match[str]) -> str:
        source, name, default = match.groups()
        declared: Json = {}
        if source == "input":
            # VS Code would ask in a dialog. A scheduled job has nobody to ask, so the answer comes from a variable.
            declared = self._inputs.get(name, {})
            default = declared.get("default", default)
            name = re.sub(r"\W", "_", name).upper()
        value = self._values.get(name)
        if not value and default is not None:
            value = str(default)
        if value is None:
            raise UsageError(f"{match[0]} has no value. Set the environment variable {name}.")
        self.secrets.update(
            credentials.whole(value) if declared.get("password") else credentials.in_variable(name, value)
        )
        return value
