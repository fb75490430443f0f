"""The ``[connections]`` section of ``workbench.toml``. Times are in seconds."""

from __future__ import annotations

from pydantic import Field

from workbench.text.structured import Strict


class ConnectionSettings(Strict):
    #: For a server to start, shake hands and list what it offers.
    start_timeout: float = Field(default=30, gt=0, allow_inf_nan=False)
    #: Between checks on an idle server; 0 for none.
    heartbeat: float = Field(default=30, ge=0, allow_inf_nan=False)
    #: For a person to sign in through the browser; 0 never asks.
    sign_in_timeout: float = Field(default=120, ge=0, allow_inf_nan=False)
