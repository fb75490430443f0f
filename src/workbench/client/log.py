"""What a server wrote beside the protocol."""

from __future__ import annotations

import re
from collections.abc import Callable

MAX_BYTES = 256 * 1024
_QUOTED_LINES = 8
_QUOTED_CHARACTERS = 800
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_STACK_FRAMES = re.compile(r'^Traceback \(most.*\n|^ +File ".*\n(?: {4}.*\n)*|^ +at .*\n', re.MULTILINE)


class ServerLog:
    """The end of a server's output. It is held in memory alone, and is redacted on its way out."""

    def __init__(self, redact: Callable[[str], str]) -> None:
        self._redact = redact
        self._kept = b""
        self._written = 0
        self._mark = 0

    def write(self, data: bytes) -> None:
        self._written += len(data)
        kept = self._kept + data
        if len(kept) > MAX_BYTES:
            # Cut between lines, or the rest of a secret would no longer be recognised.
            kept = kept[-MAX_BYTES * 3 // 4 :].partition(b"\n")[2]
        self._kept = kept

    def note(self, source: str, text: str) -> None:
        start = "\n" if self._kept[-1:] not in (b"", b"\n") else ""
        self.write(f"{start}[{source}] {text}\n".encode(errors="replace"))

    def mark(self) -> None:
        """``last_words`` quotes nothing from before now."""
        self._mark = self._written

    def text(self) -> str:
        return self._readable(self._kept)

    def last_words(self) -> str:
        """The last few lines, without stack frames, for an error message."""
        recent = self._kept[max(0, len(self._kept) - (self._written - self._mark)) :]
        lines = [line.strip() for line in _STACK_FRAMES.sub("", self._readable(recent)).splitlines() if line.strip()]
        return "\n".join(lines[-_QUOTED_LINES:])[-_QUOTED_CHARACTERS:]

    def _readable(self, data: bytes) -> str:
        return self._redact(_COLOURS.sub("", data.decode(errors="replace")))
