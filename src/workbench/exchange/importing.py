"""Reading a file of traces into the store. Each record is known by its shape, whatever the file's name."""

from __future__ import annotations

import hashlib
from contextlib import closing
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any

from workbench.core.errors import UsageError, WorkbenchError
from workbench.core.rates import counted
from workbench.exchange import json_files, otlp
from workbench.exchange.sealed_files import open_sealed
from workbench.exchange.spans_in import Spans
from workbench.exchange.step_lines import StepLines, lines_of
from workbench.exchange.transcripts import Transcripts, is_transcript
from workbench.exchange.values import BadRecord
from workbench.store.bulk import source_of
from workbench.store.catalogs import Catalogs
from workbench.store.database import Store
from workbench.store.loader import Loader

MOST_NAMED = 100
#: A file that opens with this many bad records and no good one is not a file of traces.
_HOPELESS = 1000
_FORMS = "It takes trace JSONL, OTLP JSON, Anthropic message transcripts and audit packs."


@dataclass(repr=False)
class Imported:
    #: New traces and new steps.
    traces: int = 0
    steps: int = 0
    #: Steps that the store had already.
    known: int = 0
    #: Spans that are no step, such as those of HTTP requests.
    ignored: int = 0
    #: Records that could not be read, and where and why for the first hundred.
    bad: int = 0
    problems: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        lines = [f"Imported {counted(self.steps, 'step')} and {counted(self.traces, 'new trace')}."]
        lines += [f"The store already had {counted(self.known, 'step')}."] * bool(self.known)
        lines += [f"Left out {counted(self.ignored, 'span')} of other work."] * bool(self.ignored)
        lines += [f"Skipped {counted(self.bad, 'bad record')}:"] * bool(self.bad)
        more = [f"and {self.bad - len(self.problems):,} more"] * (self.bad > len(self.problems))
        return "\n  ".join([" ".join(lines), *self.problems, *more])


def import_file(store: Store, path: Path, zone: tzinfo) -> Imported:
    if not path.is_file():
        raise UsageError(f"{path} is a folder. Name a file in it." if path.is_dir() else f"There is no file {path}.")
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise UsageError(f"{path.name} is a table, which import does not read. {_FORMS}")
    return _Import(store, path, zone).run()


class _Import:
    def __init__(self, store: Store, path: Path, zone: tzinfo) -> None:
        self._store, self._path, self._outcome = store, path, Imported()
        self._loader = Loader(store, path.name)
        undated = path.stat().st_mtime
        self._lines = StepLines(self._loader, zone, self._file_id, undated)
        self._transcripts = Transcripts(self._loader, zone, undated)
        self._spans = Spans(self._loader, self._lines)
        self._good = False

    def run(self) -> Imported:
        loader, outcome = self._loader, self._outcome
        with closing(loader), closing(self._spans):
            if self._path.suffix.lower() in (".html", ".docx"):
                self._take_pack()
            else:
                self._take_records()
            self._transcripts.finish()
            self._spans.finish()
            tally = loader.finish()
        for trace_id in sorted(tally.damaged):
            self._note_bad(f"trace {trace_id}", "the store's copy was edited, so it takes no more steps")
        outcome.traces, outcome.steps, outcome.known = tally.traces, tally.steps, tally.known
        outcome.ignored = self._spans.ignored
        return outcome

    def _take_records(self) -> None:
        try:
            for place, record in json_files.records(self._path, self._note_bad):
                try:
                    self._take(record, place)
                except BadRecord as error:
                    self._note_bad(place, str(error))
                except RecursionError:
                    self._note_bad(place, "it is nested too deeply")
        except UsageError as error:
            if not self._good:
                raise
            self._note_bad("the rest of the file", str(error).rstrip("."))
        if self._outcome.bad and not self._good:
            raise self._hopeless()

    def _take(self, record: Any, place: str) -> None:
        if isinstance(record, list) and record and all(isinstance(each, dict) and "role" in each for each in record):
            record = {"messages": record}
        if not isinstance(record, dict):
            raise BadRecord("it is not a JSON object")
        if "action" in record or "model_text" in record:
            self._lines.take(record)
        elif otlp.is_otlp(record):
            for number, span in enumerate(otlp.spans_in(record), 1):
                try:
                    self._spans.take(otlp.decoded(span))
                    self._good = True
                except BadRecord as error:
                    self._note_bad(place if span is record else f"{place}, span {number}", str(error))
            return
        elif is_transcript(record):
            self._transcripts.take(record)
        else:
            self._lines.take(record)
        self._good = True

    def _take_pack(self) -> None:
        sealed = open_sealed(self._path)
        if sealed.problems:
            raise WorkbenchError(f"{self._path.name} cannot be trusted: {'; '.join(sealed.problems[:5])}.")
        trace, catalog = sealed.trail.trace, sealed.trail.catalog
        trace.detail["original_seal"] = sealed.trail.seal
        for line in lines_of(trace, [source_of(step) for step in trace.steps]):
            self._lines.take(line)
        if catalog:
            Catalogs(self._store).save(catalog, seen_at=trace.started_at)
            self._loader.add_facts(trace.id, {"catalog_hash": catalog.hash, "started_at": trace.started_at})

    def _note_bad(self, place: str, reason: str) -> None:
        self._outcome.bad += 1
        if len(self._outcome.problems) < MOST_NAMED:
            self._outcome.problems.append(f"{self._path.name}, {place}: {reason}.")
        if self._outcome.bad >= _HOPELESS and not self._good:
            raise self._hopeless()

    def _hopeless(self) -> UsageError:
        return UsageError(f"Nothing could be imported. {self._outcome.problems[0]} {_FORMS}")

    def _file_id(self) -> str:
        digest = hashlib.sha256()
        with json_files.opened(self._path) as file:
            while chunk := file.read(2**20):
                digest.update(chunk)
        return digest.hexdigest()[:32]
