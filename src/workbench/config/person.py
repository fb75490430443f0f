"""Who is using the workbench, for the records that name a person."""

from __future__ import annotations

import getpass
import os

from workbench.core import clock
from workbench.core.jsontext import well_formed


def current_person() -> str:
    """WORKBENCH_USER, else the JupyterHub user, else the login."""
    if clock.is_set():
        return "sample"
    given = (os.environ.get(name, "").strip() for name in ("WORKBENCH_USER", "JUPYTERHUB_USER"))
    try:
        return well_formed(next(filter(None, given), "") or getpass.getuser())
    except (KeyError, OSError):
        # A container's user may have no name.
        return ""
