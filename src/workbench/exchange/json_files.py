"""The records of a file of JSON Lines or of one JSON document, however large it is."""

from __future__ import annotations

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from workbench.core.errors import UsageError
from workbench.exchange.values import parsed

MAX_RECORD = 64 * 2**20
_HEAD = 2**20
_ARRAY = re.compile(r"\s*\[\s*[{\]]")
_OTLP = re.compile(r'\s*\{\s*"resourceSpans"')
# A comma straight after a span leads to its neighbour; anywhere else, spans begin only at their key.
_NEXT_SPAN = re.compile(r'(?:\s*,|.*?"spans"\s*:\s*\[)\s*(?=\{)', re.DOTALL)
_NEXT_VALUE = re.compile(r"[\s,\[\]]*+(?=.)")
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)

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
        spans = _OTLP.match(start) and (one_huge_line or _is_indented(start))
        if spans or _ARRAY.match(start) or _is_indented(start):
            with io.TextIOWrapper(file, encoding) as text:
                yield from _document(text, *((_NEXT_SPAN, "span") if spans else (_NEXT_VALUE, "record")), on_bad)
        elif encoding.startswith("utf-8") and ("\n" in start or "\r" not in start):
            yield from _lines(file, on_bad)
        else:
            with io.TextIOWrapper(file, encoding, "replace") as text:
                yield from _lines(text, on_bad)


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


def _document(file: IO[str], next_record: re.Pattern[str], noun: str, on_bad: OnBad) -> Iterator[tuple[str, Any]]:
    """The value at the end of each match of ``next_record``, which is looked for after the value before."""
    text, at, number, ended = "", 0, 1, False
    while True:
        try:
            if found := next_record.match(text, at):
                record, at = _DECODER.raw_decode(text, found.end())
                yield f"{noun} {number}", record
                number += 1
                continue
            if ended:
                return
        except json.JSONDecodeError as error:
            if ended or (error.pos < len(text) - 20 and not error.msg.startswith("Unterminated")):
                on_bad(f"{noun} {number}", f"the JSON breaks off here ({error.msg}), so nothing after it was read")
                return
        except (RecursionError, ValueError):
            on_bad(f"{noun} {number}", "it is nested too deeply or has an endless number, so nothing after it was read")
            return
        if len(text) - at >= MAX_RECORD:
            raise UsageError(f"The {noun} numbered {number} is larger than the limit of {MAX_RECORD // 2**20} MB.")
        try:
            # Doubling what is held keeps the time linear in the size of a record.
            more = file.read(max(_HEAD, min(len(text) - at, MAX_RECORD - len(text) + at)))
        except UnicodeError:
            raise UsageError("The text is not UTF-8; save the file as UTF-8.") from None
        text, at, ended = text[at:] + more, 0, not more
