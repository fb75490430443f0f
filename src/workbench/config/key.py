"""The secret key of placeholders, of the ledger's hashes, and of what is stored encrypted.

Without one, a phone number could be found from its placeholder by trying them all.
"""

from __future__ import annotations

import os
import re
import secrets

from filelock import FileLock

from workbench.config.workspace import Workspace
from workbench.core.errors import UsageError

KEY_VARIABLE = "WORKBENCH_KEY"
KEY_FILE = "redaction.key"


def given_key() -> bytes | None:
    if not (given := os.environ.get(KEY_VARIABLE, "").strip()):
        return None
    if not re.fullmatch(r"(?:[0-9a-fA-F]{2}){16,}", given):
        raise UsageError(f"{KEY_VARIABLE} must be an even number of hexadecimal digits, at least 32 and usually 64.")
    return bytes.fromhex(given)


def team_key() -> bytes:
    if (key := given_key()) is None:
        raise UsageError(
            f"A shared store needs the team's key in {KEY_VARIABLE}. Ask a colleague for it. "
            "For a new store, workbench store key prints one."
        )
    return key


def workspace_key(workspace: Workspace) -> bytes:
    """The key of a workspace's own store. It never changes, so a given key counts only for a new workspace."""
    path = workspace.state() / KEY_FILE
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_bytes(given_key() or secrets.token_bytes(32))
                draft.replace(path)
    return path.read_bytes()
