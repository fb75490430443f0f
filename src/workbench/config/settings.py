"""``workbench.toml``. Each part of the product reads its own section, through its own model."""

from __future__ import annotations

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from workbench.core.errors import UsageError, did_you_mean
from workbench.core.jsontext import Json
from workbench.text.decode import mistyped, read_text
from workbench.text.structured import validated

T = TypeVar("T")

_KEYS = (
    *("timezone", "connections", "policy", "tools", "skills", "redaction", "agent", "models", "prices", "routing"),
    *("evals", "checkup", "problems", "review", "rollouts", "proxy", "reports", "schedule", "notify", "store"),
)


class Settings:
    def __init__(self, data: Json | None = None, name: str = "workbench.toml") -> None:
        self._data = data or {}
        self._name = name
        self._sections: dict[str, Any] = {}
        #: Models that a program passed in place of a configured one, by name.
        self.given_models: dict[str, Any] = {}
        for key in self._data:
            if key not in _KEYS:
                raise UsageError(f'{name}: unknown setting "{key}".{did_you_mean(key, _KEYS)}')

    @classmethod
    def load(cls, path: Path) -> Settings:
        """The file's settings; the defaults when there is no file."""
        if not path.exists():
            return cls()
        text = read_text(path, 2**20)
        try:
            return cls(tomllib.loads(text), path.name)
        except RecursionError:
            raise UsageError(f"{path.name} is not valid TOML: it is nested too deeply.") from None
        except ValueError as error:
            at = re.search(r"at line (\d+)", str(error))
            line = text.split("\n")[int(at[1]) - 1 if at else -1].lstrip("\t")
            hint = " Put a text with backslashes in single quotes." if "\\" in line else mistyped(line)
            raise UsageError(f"{path.name} is not valid TOML: {error}.{hint}") from error

    def section(self, key: str, shape: type[T]) -> T:
        """The table ``[key]`` as ``shape``, which gives the defaults."""
        if key not in self._sections:
            self._sections[key] = validated(shape, self._data.get(key, {}), self._name, key)
        section: T = self._sections[key]
        return section

    def with_defaults(self, key: str, values: Json) -> Settings:
        """The same settings, with these values where the table ``[key]`` gives none."""
        given = self._data.get(key, {})
        return Settings({**self._data, key: values | given if isinstance(given, dict) else given}, self._name)

    def for_the_demo(self) -> Settings:
        """The demo's weeks pass in a minute, so its timings tell how busy the machine is and nothing of a tool."""
        patient = self.with_defaults("policy", {"timeout": 120}).with_defaults("connections", {"start_timeout": 300})
        return patient.with_defaults("checkup", {"slower_ms": 60_000})

    @property
    def timezone(self) -> ZoneInfo:
        """Where days and weeks begin, and how a time with no zone is read."""
        return zone(str(self._data.get("timezone", "UTC")))


def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        hint = did_you_mean(name, sorted(available_timezones()))
        raise UsageError(f'No time zone "{name}". Use a name such as "UTC" or "Asia/Shanghai".{hint}') from None
