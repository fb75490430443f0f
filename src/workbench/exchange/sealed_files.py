"""A trail inside an HTML or docx file, with a hash over both that shows a change to either."""

from __future__ import annotations

import hashlib
import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from workbench.core.errors import UsageError
from workbench.exchange.trail import DamagedError, Trail
from workbench.text.archives import unpacked_size

MAX_BYTES = 512 * 2**20
DOCX_PART = "workbench/trail.jsonl"
_OPEN = '<script type="application/x-ndjson" id="workbench-trail">\n'
_SEAL = re.compile(rb"(?:<!-- )?workbench-seal sha256:([0-9a-f]{64})(?: -->)?\n?\Z")


@dataclass(frozen=True)
class Sealed:
    trail: Trail
    #: Empty when neither the document nor its trail was changed.
    problems: list[str]


def trail_element(trail: Trail) -> str:
    # "<" occurs only inside JSON strings, where its escape means the same and cannot end the element.
    return _OPEN + trail.text.replace("<", "\\u003c") + "</script>"


def sealed_html(page: str) -> bytes:
    """``page`` holds a ``trail_element``."""
    content = page.encode()
    return content + f"<!-- workbench-seal sha256:{hashlib.sha256(content).hexdigest()} -->\n".encode()


def sealed_docx(content: bytes) -> bytes:
    """``content`` has its trail in ``DOCX_PART``. The seal is the archive's comment."""
    buffer = io.BytesIO(content)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = f"workbench-seal sha256:{_digest(archive)}".encode()
    return buffer.getvalue()


def open_sealed(path: Path) -> Sealed:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path.name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
        text, stated, digest = _from_docx(path) if path.suffix.lower() == ".docx" else _from_html(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    if text is None:
        raise DamagedError(f"{path.name} holds no trail. An audit pack and a rendered HTML or docx document have one.")
    trail = Trail.parse(text, path.name)
    changed = [] if stated == digest else [f"{path.name} was changed after it was sealed"]
    return Sealed(trail, [*changed, *trail.problems])


def _from_html(content: bytes) -> tuple[str | None, str, str]:
    seal = _SEAL.search(content, max(0, len(content) - 200))
    _, found, rest = content.rpartition(_OPEN.encode().strip())
    text = rest.partition(b"</script>")[0].decode(errors="replace") if found else None
    return text, seal[1].decode() if seal else "", hashlib.sha256(content[: seal.start() if seal else None]).hexdigest()


def _from_docx(path: Path) -> tuple[str | None, str, str]:
    try:
        if unpacked_size(path, MAX_BYTES) > MAX_BYTES:
            raise UsageError(f"{path.name} unpacks to more than the limit of {MAX_BYTES // 2**20} MB.")
        with zipfile.ZipFile(path) as archive:
            if DOCX_PART not in archive.namelist():
                return None, "", ""
            seal = _SEAL.search(archive.comment)
            return archive.read(DOCX_PART).decode(errors="replace"), seal[1].decode() if seal else "", _digest(archive)
    except zipfile.BadZipFile as error:
        raise DamagedError(f"{path.name} is damaged: {error}.") from error


def _digest(archive: zipfile.ZipFile) -> str:
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    lines = (f"{member.filename} {hashlib.sha256(archive.read(member)).hexdigest()}\n" for member in members)
    return hashlib.sha256("".join(lines).encode()).hexdigest()
