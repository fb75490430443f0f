"""The size of what is in an xlsx or docx file."""

from __future__ import annotations

import zipfile
import zlib
from functools import partial
from pathlib import Path


def unpacked_size(path: Path, limit: int) -> int:
    """The size that the archive states. One within ``limit`` is checked, and ``BadZipFile`` raised if it is untrue."""
    with zipfile.ZipFile(path) as archive:
        stated = sum(member.file_size for member in archive.infolist())
        for member in archive.infolist() if stated <= limit else ():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("it is packed in a way that Office does not read")
            # Reading a member whole unpacks all of it before cutting it to size. One byte more shows if there is more.
            member.file_size += 1
            try:
                with archive.open(member) as file:
                    size = sum(map(len, iter(partial(file.read, 2**20), b"")))
            except (zlib.error, EOFError, RuntimeError) as error:
                raise zipfile.BadZipFile(str(error)) from error
            if size == member.file_size:
                raise zipfile.BadZipFile("a part is larger than it says")
    return stated
