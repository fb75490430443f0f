"""The records of a file of JSON Lines or of one JSON document, however large it is."""

from __future__ import annotations

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import ijson

from workbench.core.errors import UsageError
from workbench.exchange.values import parsed

MAX_RECORD = 64 * 2**20
_HEAD = 2**20
_ARRAY = re.compile(r"\s*\[\s*[{\]]")
_OTLP = re.compile(r'\s*\{\s*"resourceSpans"')
_SPANS = "resourceSpans.item.scopeSpans.item.spans.item"

#: Told where a record is, such as "line 7", and what is wrong with it.
OnBad = Callable[[str, str], None]


def records(path: Path, on_bad: OnBad) -> Iterator[tuple[str, Any]]:
    """Each record with its place. The spans of an OTLP document come one by one."""
    with opened(path) as file:
        head = file.read(_HEAD)
        file.seek(0)
        encoding = json.detect_encoding(head[:4])
        start = head.decode(encoding, errors="replace")
        one_huge_line = len(head) == _HEAD and "\n" not in start
        if _ARRAY.match(start):
            yield from _document(file, encoding, "item", "record", on_bad)
        elif _OTLP.match(start) and (one_huge_line or _is_indented(start)):
            yield from _document(file, encoding, _SPANS, "span", on_bad)
        elif _is_indented(start):
            yield from _document(file, encoding, "", "record", on_bad)
        elif encoding.startswith("utf-8") and ("\n" in start or "\r" not in start):
            yield from _lines(file, on_bad)
        else:
            with io.TextIOWrapper(file, encoding, "replace") as lines:
                yield from _lines(lines, on_bad)


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if it is gzipped."""
    try:
        with path.open("rb") as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(b"\x1f\x8b") else file
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (EOFError, zlib.error) as error:
        raise UsageError(f"{path.name} is cut short or damaged: {error}.") from error


def _is_indented(start: str) -> bool:
    """Whether it opens as a document over several lines. A damaged first line of JSON Lines does not."""
    lines = start.lstrip().splitlines()[:2]
    return len(lines) == 2 and lines[0].startswith("{") and lines[0].rstrip()[-1] in "{[," and lines[1][:1] != "{"


def _lines(file: IO[str] | IO[bytes], on_bad: OnBad) -> Iterator[tuple[str, Any]]:
    number = 0
    while line := file.readline(MAX_RECORD):
        number += 1
        if len(line) == MAX_RECORD:
            raise UsageError(f"Line {number} is longer than the limit of {MAX_RECORD // 2**20} MB.")
        try:
            yield f"line {number}", parsed(line)
        except UnicodeError:
            on_bad(f"line {number}", "it is not UTF-8; save the file as UTF-8")
        except json.JSONDecodeError as error:
            if line.strip():
                on_bad(f"line {number}", f"it is not JSON ({error.msg}, column {error.colno})")
        except ValueError as error:
            on_bad(f"line {number}", str(error))


class _Metered:
    """UTF-8 for the parser, which would otherwise hold a record of any size."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._file, self._decoder = file, codecs.getincrementaldecoder(encoding)()
        self.in_record = 0

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        self.in_record += len(data)
        if self.in_record > MAX_RECORD:
            raise UsageError(f"One record is larger than the limit of {MAX_RECORD // 2**20} MB.")
        return self._decoder.decode(data, final=size > 0 and not data).encode()


def _document(file: IO[bytes], encoding: str, prefix: str, noun: str, on_bad: OnBad) -> Iterator[tuple[str, Any]]:
    source, number = _Metered(file, encoding), 0
    try:
        for number, record in enumerate(ijson.items(source, prefix, use_float=True, multiple_values=True), 1):
            source.in_record = 0
            yield f"{noun} {number}", record
    except ijson.JSONError as error:
        # The parser's further lines quote the file, secrets and all.
        reason = str(error).removeprefix("b'").replace("\\n", "\n").splitlines()[0].rstrip(".")
        on_bad(f"{noun} {number + 1}", f"the JSON breaks off here ({reason}), so nothing after it was read")
    except UnicodeError:
        on_bad(f"{noun} {number + 1}", "the text from about here is not UTF-8; save the file as UTF-8")
