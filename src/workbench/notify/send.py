"""Delivering one message."""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path

from workbench.core.jsontext import dumps
from workbench.notify.channels import Channel, Message, NotifyError, NotifySettings


def send(channel: Channel, message: Message, folder: Path) -> None:
    """Deliver, or raise ``NotifyError``. The outbox is ``folder/outbox.jsonl``."""
    if channel.kind == "outbox":
        _file(message, folder)
    elif channel.kind == "email":
        from workbench.notify.mail import mail

        mail(channel, message)
    else:
        from workbench.notify.chat import post

        post(channel, message)


def send_to_all(settings: NotifySettings, message: Message, folder: Path) -> dict[str, str | None]:
    """For each channel's name, None when delivered, else why not. One failing does not stop the others."""
    problems: dict[str, str | None] = {}
    for name, channel in settings.destinations.items():
        try:
            send(channel, message, folder)
            problems[name] = None
        except NotifyError as error:
            problems[name] = f"{name}: {error}."
    return problems


def _file(message: Message, folder: Path) -> None:
    entry = {
        "at": datetime.now(UTC).isoformat(timespec="seconds"),
        "title": message.title,
        "text": message.text,
        "data": message.data,
        "attachments": [str(path) for path in message.attachments],
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "outbox.jsonl").open("ab", buffering=0) as outbox:
            outbox.write(f"{dumps(entry)}\n".encode())
    except OSError as error:
        raise NotifyError(f"cannot write to {folder}: {error.strerror}") from None
