"""Where a workspace's records are: its own file, or the PostgreSQL database that ``[store]`` names."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from pydantic import Field

from workbench.config.settings import Settings
from workbench.config.variables import Variables
from workbench.config.workspace import Workspace
from workbench.core.errors import UsageError, missing_extra
from workbench.text.structured import Strict

STORE_VARIABLE = "WORKBENCH_STORE"
LOCK_WAIT_SECONDS = 30.0
_SCHEME = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)


class StoreSettings(Strict):
    url: str | None = None
    #: Seconds that a writer waits for a store that is locked or unreachable.
    wait: float = Field(default=LOCK_WAIT_SECONDS, gt=0, le=3600)


@dataclass(frozen=True)
class Database:
    """A PostgreSQL database. As text it has no password."""

    #: The keywords of libpq.
    options: dict[str, str] = field(repr=False)

    @classmethod
    def parse(cls, url: str, what: str) -> Database:
        """``what`` names the setting. No message quotes the URL."""
        wrong = UsageError(
            f"{what} is not a URL like postgresql://USER:PASSWORD@HOST:5432/DATABASE. "
            "In a password, write @ as %40, / as %2F, % as %25 and a space as %20."
        )
        if not (scheme := _SCHEME.match(url := url.strip())):
            raise wrong
        if not (find_spec("psycopg") and find_spec("sqlglot")):
            raise missing_extra("A shared store", "postgres")
        import psycopg

        try:
            parsed = psycopg.conninfo.conninfo_to_dict(f"postgresql://{url[scheme.end() :]}")
        except (psycopg.Error, UnicodeError):
            parsed = None
        options = {name: str(value) for name, value in (parsed or {}).items()}
        # An unescaped @ or / leaves a part of the password in a field that messages show.
        shown = "".join(options.get(name, "") for name in ("host", "dbname"))
        if parsed is None or "@" in shown or not re.fullmatch(r"[\d,]*", options.get("port", "")):
            raise wrong
        return cls(options)

    @property
    def secrets(self) -> list[str]:
        return [each for name in ("password", "sslpassword") if (each := self.options.get(name))]

    def __str__(self) -> str:
        user, host, port, name = (self.options.get(part, "") for part in ("user", "host", "port", "dbname"))
        return f"postgresql://{user and f'{user}@'}{host}{port and f':{port}'}/{name}"


Place = Path | Database


def shared_store(workspace: Workspace, settings: Settings) -> Database | None:
    """None for a workspace that uses its own file, as the demo does, whose invented data is no team's."""
    if workspace.is_demo:
        return None
    if url := os.environ.get(STORE_VARIABLE):
        return Database.parse(url, STORE_VARIABLE)
    if url := settings.section("store", StoreSettings).url:
        return Database.parse(Variables(workspace.home, {}).expand(url), "[store] url in workbench.toml")
    return None
