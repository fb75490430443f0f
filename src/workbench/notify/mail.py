"""Sending e-mail over SMTP."""

from __future__ import annotations

import mimetypes
import smtplib
import ssl
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from workbench.notify.channels import Channel, Message, NotifyError, expanded

MAX_ATTACHED_BYTES = 18 * 2**20
_PORTS = {"starttls": 587, "tls": 465, "none": 25}


def mail(channel: Channel, message: Message) -> None:
    user, password = expanded(channel.user), expanded(channel.password)
    try:
        letter = _letter(channel, message)
        with _connect(channel) as server:
            if channel.security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if user:
                server.login(user, password)
            refused = server.send_message(letter)
    except smtplib.SMTPAuthenticationError:
        raise NotifyError("the mail server refused the user and password") from None
    except (OSError, ValueError) as error:
        raise NotifyError(f"cannot send through {channel.host}: {error}") from None
    if refused:
        raise NotifyError(f"the mail server refused {', '.join(refused)}")


def _connect(channel: Channel) -> smtplib.SMTP:
    port = channel.port or _PORTS[channel.security]
    # Left to itself, smtplib looks this machine's name up in DNS, which can take seconds.
    if channel.security == "tls":
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(channel.host, port, "localhost", timeout=channel.timeout, context=context)
    return smtplib.SMTP(channel.host, port, "localhost", timeout=channel.timeout)


def _letter(channel: Channel, message: Message) -> EmailMessage:
    if sum(path.stat().st_size for path in message.attachments) > MAX_ATTACHED_BYTES:
        raise NotifyError(f"the attachments are over {MAX_ATTACHED_BYTES // 2**20} MB")
    letter = EmailMessage()
    letter["Subject"] = " ".join(message.title.split())
    letter["From"], letter["To"] = channel.sender, ", ".join(channel.to)
    letter["Date"], letter["Message-ID"] = formatdate(), make_msgid(domain=channel.host)
    letter.set_content(message.text, cte="base64")
    for path in message.attachments:
        main, _, sub = (mimetypes.guess_type(path.name)[0] or "application/octet-stream").partition("/")
        letter.add_attachment(path.read_bytes(), maintype=main, subtype=sub, filename=path.name)
    return letter
