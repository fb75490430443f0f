import email
import email.policy
import socket

from aiosmtpd.controller import Controller

from workbench.notify.channels import Channel, Message, NotifySettings
from workbench.notify.send import send_to_all


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


def test_mail_arrives_with_its_attachment_although_another_channel_fails(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    inbox = Inbox()
    server = Controller(inbox, hostname="127.0.0.1", port=port, server_hostname="localhost", ready_timeout=60)
    server.start()
    (report := tmp_path / "周报.html").write_text("<p>hi</p>")
    plain = Channel(
        kind="email", host="127.0.0.1", port=port, security="none", sender="a@x.example", to=("b@x.example",)
    )
    channels = {"strict": plain.model_copy(update={"security": "starttls"}), "plain": plain}
    try:
        message = Message("周报\nBcc: c@x.example", "正文", attachments=(report,))
        problems = send_to_all(NotifySettings(channels=channels), message, tmp_path)
    finally:
        server.stop()
    assert "STARTTLS" in problems["strict"] and problems["plain"] is None
    (letter,) = inbox
    assert (letter["Subject"], letter["Bcc"]) == ("周报 Bcc: c@x.example", None)
    assert [part.get_filename() for part in letter.iter_attachments()] == ["周报.html"]
