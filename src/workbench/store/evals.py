"""Evaluation runs, cached answers, and the labels that people give to traces. Callers redact runs and answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from workbench.config.person import current_person
from workbench.core import clock
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.trace import USAGE_ORIGINS
from workbench.store.database import Store, between, slots, upsert


class EvalRuns:
    def __init__(self, store: Store) -> None:
        self._store = store

    def save(self, header: Json, results: Iterable[Json], catalogs: Mapping[str, list[Json]]) -> None:
        with self._store.transaction() as db:
            db.execute(
                "INSERT INTO eval_runs VALUES (?, ?, ?, ?)",
                (header["id"], header["created_at"], header["kind"], dumps(header)),
            )
            rows = ((header["id"], position, dumps(result)) for position, result in enumerate(results))
            while some := list(islice(rows, 2048)):
                self._store.load("eval_results", ("run_id", "position", "result"), some)
            definitions = ((key, dumps(each)) for key, each in catalogs.items())
            db.executemany("INSERT INTO eval_catalogs VALUES (?, ?) ON CONFLICT DO NOTHING", definitions)

    def headers(self, since: float | None = None, until: float | None = None) -> list[Json]:
        """Oldest first. Experiments on an edited catalog are not part of the history."""
        period, bounds = between("created_at", since, until)
        select = f"SELECT header FROM eval_runs WHERE {period} AND kind != 'what-if' ORDER BY created_at, rowid"
        return [loads(header) for (header,) in self._store.query(select, bounds)]

    def header(self, wanted: str | None) -> Json:
        """The run with this id or start of one, else the latest with this name; with neither, the latest."""
        if wanted:
            found = self._store.query("SELECT header FROM eval_runs WHERE substr(id, 1, ?) = ?", (len(wanted), wanted))
            if len(found) == 1:
                header: Json = loads(found[0][0])
                return header
        named = [header for header in self.headers() if wanted in (None, header["name"])]
        if not named:
            missing = f'No one evaluation "{wanted}". wb.evaluations() lists them.'
            raise UsageError(missing if wanted else "There are no evaluations yet.")
        return named[-1]

    def results(self, run_id: str) -> Iterator[Json]:
        select = "SELECT result FROM eval_results WHERE run_id = ? ORDER BY position"
        return (loads(result) for (result,) in self._store.stream(select, (run_id,)))

    def catalog(self, catalog_hash: str) -> list[Json]:
        found = self._store.query("SELECT definitions FROM eval_catalogs WHERE hash = ?", (catalog_hash,))
        definitions: list[Json] = loads(found[0][0])
        return definitions


class AnswerCache:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, key: str) -> Json | None:
        found = self._store.query("SELECT answer FROM eval_answers WHERE key = ?", (key,))
        return loads(found[0][0]) if found else None

    def put(self, answers: Mapping[str, Json]) -> None:
        rows = [(key, dumps(answer)) for key, answer in answers.items()]
        self._store.write(lambda db: db.executemany(upsert("eval_answers", "key", "answer"), rows))

    def forget(self, keys: Iterable[str]) -> None:
        with self._store.transaction() as db:
            db.executemany("DELETE FROM eval_answers WHERE key = ?", ((key,) for key in keys))


class TraceLabels:
    def __init__(self, store: Store) -> None:
        self._store = store

    def put(self, trace_id: str, request: str, tools: Sequence[str]) -> None:
        row = (trace_id, self._store.redactor.text(request), dumps(list(tools)), clock.now(), current_person())
        with self._store.transaction() as db:
            self.remove(trace_id)
            db.execute(
                "INSERT INTO trace_labels (trace_id, request, tools, labelled_at, person) VALUES (?, ?, ?, ?, ?)", row
            )

    def remove(self, trace_id: str) -> None:
        with self._store.transaction() as db:
            db.execute("DELETE FROM trace_labels WHERE trace_id = ?", (trace_id,))

    def all(self) -> dict[str, tuple[str, list[str]]]:
        """The request and its tools, by trace, oldest label first."""
        found = self._store.query("SELECT trace_id, request, tools FROM trace_labels ORDER BY labelled_at, rowid")
        return {trace_id: (request, loads(tools)) for trace_id, request, tools in found}

    def people(self) -> dict[str, str]:
        """Who labelled each trace."""
        return dict(self._store.query("SELECT trace_id, person FROM trace_labels"))

    def examples(self) -> list[tuple[str, list[str]]]:
        """What the router learns from: each request with its latest label."""
        return list(dict(self.all().values()).items())

    def candidates(self, since: float | None, until: float | None, most: int) -> list[tuple[str, str, list[str]]]:
        """The id, request and called tools of traces that began with a request in words, newest first."""
        period, bounds = between("started_at", since, until)
        called = (
            "SELECT json_group_array(tool) FROM (SELECT tool FROM steps WHERE trace_id = traces.id "
            "AND kind IN ('call_tool', 'approval') AND tool IS NOT NULL ORDER BY step)"
        )
        found = self._store.query(
            f"SELECT id, request, ({called}) FROM traces WHERE {period} AND kind IN ('ask', 'import') "
            f"AND request != '' AND origin IN ({slots(USAGE_ORIGINS)}) ORDER BY started_at DESC, rowid DESC LIMIT ?",
            [*bounds, *USAGE_ORIGINS, most],
        )
        return [(trace_id, request, list(dict.fromkeys(loads(tools)))) for trace_id, request, tools in found]
