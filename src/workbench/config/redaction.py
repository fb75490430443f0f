"""The ``[redaction]`` settings, and the redactor that they describe."""

from __future__ import annotations

import os
import re
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from workbench.config.key import KEY_VARIABLE
from workbench.config.settings import Settings
from workbench.core.jsontext import loads
from workbench.text.redact import Redactor
from workbench.text.structured import Strict

#: A JSON list. It is how a report's kernel learns which of its parameters are secrets.
SECRETS_VARIABLE = "WORKBENCH_SECRETS"
_PROVIDER_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY")


class RedactionSettings(Strict):
    #: Environment variables whose values are secrets.
    env: list[str] = Field(default_factory=list)
    #: The user's own regular expressions, by the label that their placeholders get.
    patterns: dict[Annotated[str, StringConstraints(pattern=r"^[a-z_]{1,32}$")], re.Pattern[str]] = Field(
        default_factory=dict
    )
    keep: list[Literal["email", "phone", "id"]] = Field(default_factory=list)


def redactor_for(key: bytes, settings: Settings) -> Redactor:
    chosen = settings.section("redaction", RedactionSettings)
    patterns = {label: pattern.pattern for label, pattern in chosen.patterns.items()}
    redactor = Redactor(key, patterns, chosen.keep)
    redactor.add_secrets(
        os.environ.get(name, "") for name in (*chosen.env, *_PROVIDER_KEYS, KEY_VARIABLE, "PGPASSWORD")
    )
    redactor.add_secrets(loads(os.environ.get(SECRETS_VARIABLE, "[]")))
    return redactor
