"""A shared store gives the answers that a file gives, and one becomes the other with nothing lost."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from tests.exchange.recorded import recorded, request
from tests.support.chats import call, chat, refunded, refused, user
from tests.support.postgres import KEY, PASSWORD
from workbench import Workbench, WorkbenchError
from workbench.core.jsontext import dumps
from workbench.store import copying, migrations
from workbench.store.database import LISTED
from workbench.store.finding_pages import FindingPages
from workbench.store.selection import Selection
from workbench.store.step_pages import StepFilter, StepPages

RELEASE = Path(__file__).parents[1] / "release"
ODD = ["nul\0here", "\ufdd0", "\ufdd00", "half \ud83d", "back\\u0000slash", "100% 'so'?", "好", "Zebra", "apple", "$1"]
#: Too long for an index, and it does not compress.
LONG = "".join(random.Random(1).choices([chr(code) for code in range(0x4E00, 0x9000)], k=3000))


@cache
def odd_chats():
    at = 1_790_000_000
    chats = [kind(f"A-{n}", id=f"{kind.__name__}{n}", at=at + n) for n in range(6) for kind in (refused, refunded)]
    for number, text in enumerate([*ODD, LONG]):
        found = {"findings": [{"subject": text, "kind": "odd", "source": text, "item": text, "severity": "high"}]}
        steps = call("look", found, text=text), call("fail", f"Error: {text}"), text
        name = text.encode(errors="replace").decode()
        chats.append(chat(text, *steps, id=f"odd {name}", at=at + 100 + number, agent=name))
    long = [part for number in range(200) for part in (f"Yes {number}", user(f"And {number}?"))]
    chats.append(chat("A long one", *long, id="long", at=at + 200))
    return chats


def fill(wb):
    """Real frameworks' spans, and chats and findings with every text that PostgreSQL dislikes."""
    for framework in ("langgraph_openinference", "pydantic_ai"):
        (log := wb.home / f"{framework}.json").write_text(json.dumps(request(recorded(framework))))
        wb.import_traces(log)
    wb.import_traces(odd_chats())
    assert wb.import_traces(odd_chats()).steps == 0
    wb.add_outcomes(pd.DataFrame({"conversation": ["refused1", "refunded1"], "outcome": ["failure", "success"]}))


def assert_same(found, expected):
    for name in expected:
        assert found[name] == expected[name], (name, _differences(found[name], expected[name]))


def _differences(found, expected):
    rows = zip(found, expected, strict=False) if isinstance(found, list) else ()
    return [set(one.items()) ^ set(other.items()) for one, other in rows if one != other and isinstance(one, dict)][:1]


def answers(wb):
    steps, findings = StepPages(wb.store), FindingPages(wb.store)
    wanted = [StepFilter(search=text) for text in ("ZEBRA", "100%", "好", "a_1")]
    wanted += [StepFilter(sort=name, descending=down) for name in ("tool", "duration_ms") for down in (True, False)]
    frames = wb.traces(), wb.steps(), wb.conversations(), wb.findings(), wb.problems().to_frame(), wb.costs()
    return {
        **{f"frame {n}": frame.map(repr).to_dict("records") for n, frame in enumerate(frames)},
        "verified": wb.verify(),
        "conversations": [wb.conversation(key).traces for key in wb.conversations()["id"]],
        "pages": [steps.page(each, 0, 30) for each in wanted],
        "findings": [findings.page(Selection(search=text, sort="subject")) for text in ("", "APPLE")],
        "tallies": [findings.tally(name, Selection()) for name in ("state", "severity", "subject")],
        "days": findings.days(Selection()),
        "confidences": findings.confidences(Selection()),
    }


def test_both_stores_give_the_same_answers(tmp_path, team, monkeypatch):
    with Workbench(tmp_path / "shared") as shared, monkeypatch.context() as patch:
        assert shared.store.shared and not shared.workspace.store_file.exists()
        patch.delenv("WORKBENCH_STORE")
        with Workbench(tmp_path / "own") as own:
            assert not own.store.shared
            for wb in (own, shared):
                fill(wb)
            assert own.verify().ok and len(own.findings()) == len(ODD) + 1
            assert_same(answers(shared), answers(own))
            pruned = [wb.prune(1_790_000_105, archive=False) for wb in (own, shared)]
            assert pruned[0].traces == pruned[1].traces > 12
            assert_same(answers(shared), answers(own))


def test_any_text_comes_back_and_is_found(bench, team):
    chance, store = random.Random(5), bench({}).store
    texts = {"".join(chance.choices("\0\ufdd001\\u'%{,} 好", k=chance.randint(0, 6))) for _ in range(300)}
    with store.transaction():
        store.load("eval_answers", ("key", "answer"), [(each, each) for each in texts])
    found = store.query(f"SELECT key, answer FROM eval_answers WHERE key {LISTED}", [dumps(list(texts))])
    assert dict(found) == {each: each for each in texts}


@pytest.fixture
def used(tmp_path):
    """A workspace of the first release, with a run that waits, and much else since."""
    home = shutil.copytree(RELEASE / "0.1", tmp_path / "home")
    (home / "state").rename(home / ".workbench")
    with Workbench(home) as wb:
        fill(wb)
        wb.problems()
    return home


def test_a_store_is_copied_there_and_back_however_often_it_is_cut_short(used, postgres, cli, monkeypatch, tmp_path):
    url, load = postgres.url(postgres.database(empty=True)), copying._in_batches
    monkeypatch.chdir(used)
    monkeypatch.setattr(copying, "_ROWS_AT_ONCE", 150)

    def interrupted(home, **options):
        left = 2

        def batches(rows):
            nonlocal left
            for batch in load(rows):
                if (left := left - 1) < 0:
                    raise KeyboardInterrupt
                yield batch

        with monkeypatch.context() as patch, Workbench(home) as wb, pytest.raises(KeyboardInterrupt):
            patch.setattr(copying, "_in_batches", batches)
            wb.copy_store(url, **options)

    for number in range(3):
        interrupted(used)
        with Workbench(used) as wb:
            wb.import_traces([refused(id="refused1", at=1_790_000_001 + number)])
    with Workbench(used) as wb:
        expected, audit = answers(wb), wb.audit("2026-W52")._repr_html_()
    monkeypatch.setenv("WORKBENCH_STORE", url)
    monkeypatch.setenv("WORKBENCH_KEY", KEY)
    assert "workbench store key" in cli("store", "copy").stderr
    monkeypatch.setenv("WORKBENCH_KEY", cli("store", "key").stdout)
    assert "was cut short" in cli("verify").stderr

    there, again = cli("store", "copy"), cli("store", "copy")
    assert there.exit_code == 0 and there.stdout == again.stdout and PASSWORD not in there.stdout
    with Workbench(used) as wb:
        assert_same(answers(wb), expected)
        assert wb.store.shared and wb.audit("2026-W52")._repr_html_() == audit
    interrupted(tmp_path / "back", back=True)
    back = cli("store", "copy", "--back", "--home", tmp_path / "back")
    assert back.stdout.splitlines()[1] == there.stdout.splitlines()[1]
    assert cli("store", "copy", "--back", "--home", tmp_path / "back").stdout == back.stdout

    with Workbench(used) as wb:
        assert wb.resume(wb.approvals()["trace_id"].item(), approve=True).result["state"] == "planned"
        assert wb.import_traces([refused(id="new")]).traces == 1 and wb.verify().ok
    assert "already has other records" in cli("store", "copy").stderr
    assert "--replace" in cli("store", "copy", "--back").stderr
    monkeypatch.delenv("WORKBENCH_STORE")
    with Workbench(tmp_path / "back") as wb:
        assert_same(answers(wb), expected)
        assert wb.approvals()["arguments"].item()["state"] == "planned"


def test_a_later_format_upgrades_both_from_one_script(tmp_path, team, postgres, monkeypatch):
    script = """
        -- A note; with a semicolon.
        ALTER TABLE traces ADD COLUMN colour TEXT NOT NULL DEFAULT 'red';
        CREATE TABLE notes (user TEXT NOT NULL, at REAL);
        INSERT INTO notes (user, at) SELECT colour, started_at FROM traces;
    """
    (folder := tmp_path / "next").mkdir()
    (folder / "more.sql").write_text(script)
    with Workbench(tmp_path) as wb:
        wb.import_traces([refused(at=1_790_000_000)])
    with monkeypatch.context() as later:
        later.setattr(migrations, "FOLDERS", [*migrations.FOLDERS, folder])
        later.setattr(migrations, "VERSION", migrations.VERSION + 1)
        with Workbench(tmp_path) as wb, closing(sqlite3.connect(":memory:")) as file:
            assert wb.store.query("SELECT rowid, user, at FROM notes") == [(1, "red", pytest.approx(1_790_000_000))]
            migrations.migrate(file, migrations.VERSION)
            assert file.execute("SELECT rowid, user, at FROM notes").fetchall() == []
    with Workbench(tmp_path) as wb, pytest.raises(WorkbenchError, match="newer version"):
        wb.traces()
