"""Redaction skips text that shows no sign of a secret. That must never change the outcome."""

import random

from workbench.core.trace import Step
from workbench.store import rows
from workbench.text.redact import Redactor

SECRETS = ['pa"th\\word', "Zebra-crossing", "暗号是这个"]
SENSITIVE = [
    *("ann@example.com", "13800138000", "138 0013 8000", "１３８００１３８０００", "+44 7911123", "+1 (415) 5550123"),
    *(
        "(415) 555-0123",
        "415.555.0123",
        "010-1234567",
        "（0755） 123 4567",
        "110101 19900307 123X",
        "Bearer abc12345.x",
    ),
    *("a: Basic dXNlcjpwYXNz=x", "-----BEGIN PRIVATE KEY-----", "x://u:p@h", "密码：abc123", "密钥=abc123", *SECRETS),
    *(
        f"{word}=abc123"
        for word in ("PASSWORD", "passwd", "passphrase", "secret", "apiKey", "private_key", "access-key")
    ),
    *(f"{start}{'A1' * 18}" for start in ("sk-", "pk_", "rk-", "ghp_", "ghs_", "github_pat_", "glpat-", "xoxb-")),
    *(f"{start}{'A1' * 18}" for start in ("AKIA", "ASIA", "LTAI", "AIza", "hf_", "npm_", "token: ")),
    *("eyJabcdefgh.ab.abcd", "Zebra-crossing".lower()),
]
PLAIN = ["order 42", "2026-12-21T09:30:00Z", "订单", "task_id", "key", "\n", '"', "\\", "19.5", "\ud800", " "]
FIELDS = ["name", "key", "phone", "Cookie", "Authorization", "x-api-key", "accessKey", "口令", "page_token", "passwd"]


def redactors():
    quick, thorough = Redactor(b"key"), Redactor(b"key", {"never": "(?!)"})
    for each in (quick, thorough):
        each.add_secrets(SECRETS)
    return quick, thorough


def test_each_shape_has_a_sign():
    quick, thorough = redactors()
    for text in SENSITIVE[:-1]:
        assert text != quick.text(text) == thorough.text(text), text


def test_imported_rows_equal_thoroughly_redacted_ones():
    chance, (quick, thorough), cleared = random.Random(5), redactors(), 0

    def text():
        return "".join(chance.choice(SENSITIVE if chance.random() < 0.05 else PLAIN) for _ in range(3))

    for _ in range(5000):
        arguments = {chance.choice(FIELDS) if chance.random() < 0.3 else "q": chance.choice([text(), 13800138000, 7])}
        step = Step("t", 1, "call_tool", 1.0, "a", arguments, [text()], error=text())
        row = rows.imported_row(step, quick)
        assert row == list(rows.step_row(rows.redacted_step(step, thorough))), step.to_dict()
        cleared += quick.clears(str(row[-3:]))
    assert 1000 < cleared < 4900
