"""What a record's own fields say of its conversation."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from workbench.core.jsontext import Json
from workbench.exchange.values import storable_id

_NAMES = {
    "conversation": ("conversationid", "sessionid", "threadid", "chatid", "dialogueid", "dialogid", "convid"),
    "agent": ("agent", "agentname", "agentid", "assistantid", "bot", "botname", "app", "appname"),
    "version": ("agentversion", "version", "release", "appversion", "promptversion"),
    "environment": ("environment", "env", "deploymentenvironment"),
    "user": ("user", "userid", "username", "enduser", "enduserid", "customerid", "safetyidentifier"),
}
_NAMES["conversation"] += ("conversation", "session", "thread")
_RANKS = {name: (label, rank) for label, names in _NAMES.items() for rank, name in enumerate(names)}
#: Fields that tell one run from another in the same words, and stay as they are while it goes on.
_TELLS_APART = re.compile(r"(?:id|name|trial|run|seed|attempt|epoch|sample|index|idx|task|case|model|repeat)$")


def labels_in(*records: Any) -> Json:
    """The conversation's id, agent, version, environment and user. An earlier record and a plainer name come first."""
    labels: dict[str, str] = {}
    for record in reversed(records):
        if isinstance(record, dict):
            labels |= _own_labels(record.get("metadata")) | _own_labels(record)
    if "conversation" in labels:
        labels["conversation"] = storable_id(labels["conversation"])
    return labels


def identity_in(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if _is_name(value) and _TELLS_APART.search(_plain(key))}


def other_fields(record: Json, *taken: str) -> Json:
    """The fields under a record's own ``metadata`` stand beside the others."""
    inner = record["metadata"] if isinstance(record.get("metadata"), dict) else None
    left_out = (*taken, "metadata") if inner is not None else taken
    return (inner or {}) | {key: value for key, value in record.items() if key not in left_out}


def _own_labels(record: Any) -> dict[str, str]:
    if not isinstance(record, dict):
        return {}
    labels: dict[str, str] = {}
    ranked = [(found, key) for key in record if (found := _RANKS.get(_plain(key)))]
    for (label, _), key in sorted(ranked, reverse=True):
        value = record[key]
        if isinstance(value, dict):
            if label == "agent" and _is_name(value.get("version")):
                labels["version"] = str(value["version"])
            value = value.get("name", value.get("id")) if label == "agent" else value.get("id", value.get("name"))
        if _is_name(value):
            labels[label] = str(value).strip()
    return labels


def _is_name(value: Any) -> bool:
    return type(value) in (str, int, float) and 0 < len(str(value).strip()) <= 200


@lru_cache(4096)
def _plain(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()
