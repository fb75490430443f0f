"""What each release stored still opens whole."""

import asyncio
import gzip
import hashlib
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

import pytest

from tests.support.servers.launch import plain
from workbench import Workbench
from workbench.packs.brand import filed_findings
from workbench.packs.netops.alarms.events import read_source
from workbench.packs.netops.config.changes import read_record
from workbench.packs.netops.config.history import History
from workbench.packs.netops.devices.trend import compare_and_record
from workbench.packs.netops.masking import Masker
from workbench.packs.netops.site import Site
from workbench.reports.index import write_index
from workbench.reports.template import Template
from workbench.store.evals import AnswerCache, TraceLabels
from workbench.store.health import HealthRecords
from workbench.store.reports import ReportRuns, Snapshots
from workbench.text.structured import read_yaml

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def home(request, tmp_path, monkeypatch):
    copy = shutil.copytree(request.param, tmp_path / "home")
    (copy / "state").rename(copy / ".workbench")
    monkeypatch.chdir(copy)
    return copy


@pytest.fixture
def more(home, monkeypatch):
    (home / "more/state").rename(home / "more/.workbench")
    monkeypatch.chdir(home / "more")
    return home / "more"


def pack(folder, part=None):
    """Calls a pack's tools in this process."""
    server = import_module(f"workbench.packs.{folder.name}.server").build(folder, part)
    return lambda tool, **arguments: asyncio.run(server.call_tool(tool, arguments)).structured_content


def test_its_store_opens_and_its_waiting_run_resumes(home, cli):
    with Workbench(home) as wb:
        assert wb.verify().ok
        live = wb.steps().query("origin == 'live'")
        assert live["ok"].tolist() == [True, False, False] and "[email#" in live["arguments"].iloc[1]["contact"]
        assert wb.findings()["verdict"].tolist() == ["confirmed"]
        assert wb.evaluation().metrics["cases"] == 2 and wb.rollouts()["stage"].tolist() == ["retired"]
        assert "2 calls" in repr(wb.audit("2026-W52"))
        assert wb.resume(wb.approvals()["trace_id"].item(), approve=True).result["state"] == "planned"
        assert wb.run("file", {"text": "Add tabs"}).status == "completed"
        assert wb.checkup().to_frame().set_index("tool")["grade"]["box.get_suggestion_statistics"] == "green"


def test_its_files_open_in_a_new_workspace(home, cli, tmp_path):
    assert cli("verify", "pack.html").exit_code == 0
    for name in ("traces.jsonl", "traces.otlp.json"):
        with Workbench(tmp_path / name) as wb:
            wb.import_traces(name)
            assert wb.steps()["tool"].iloc[0] == "box.submit_improvement_suggestion"
    with Workbench(tmp_path / "other") as wb:
        assert wb.replay("pack.html").answer.startswith("Filed as S-")
        assert wb.evaluation("run.json").metrics["cases"] == 2
        scored = wb.evaluate("cases.csv", "catalog.json", predictions="predictions.jsonl").metrics
        assert (scored["accuracy"], scored["errors"]) == (1, 1)


def test_its_unfinished_work_goes_on(home, more):
    with Workbench(more, home / "mcp.json") as wb:
        assert wb.verify().ok
        # The batch was cut short after its writes, so none may be made again.
        assert wb.batch("file", "rows.csv", progress=False)["resumed"].tolist() == [True, True]
        asking = wb.traces().query("status == 'needs_input'")["id"].item()
        assert wb.resume(asking, input={"text": "Add tabs"}).answer.startswith("Filed as S-")
        rollout = wb.rollout()
        assert rollout.stage == "5%" and next(iter(read_yaml(more / "maps.yaml"))) in wb.rollouts()["old"].item()
        assert "next.get_suggestion_statistics" in rollout._repr_html_()
        rollout.rollback("Too slow.")
        assert wb.rollout().stage == "rolled_back"


def test_its_labels_answers_changes_and_reports_are_read(more):
    with Workbench(more) as wb:
        ((request, tools),) = TraceLabels(wb.store).examples()
        (result,) = wb.evaluate("labels.jsonl", tools).results
        assert (result.case.request, [label.name for label in result.case.expected]) == (request, tools)
        assert wb.evaluation("labelled").results[0].answer.input_tokens == 100
        ((key,),) = wb.store.query("SELECT key FROM eval_answers")
        assert AnswerCache(wb.store).get(key)["calls"] == []
        assert [change[1] for change in HealthRecords(wb.store).changes(0, 9e9)] == ["shop.total"]
        assert ReportRuns(wb.store).done("quiet", "2026-W52", "en", whole=False)
        assert len(Snapshots(wb.store).of("2026-W52")) == 2 and "Suggestions" in wb.audit("2026-W52")._repr_html_()
        write_index(wb.store, more / "reports", UTC, wb.workspace.state("locks"))
        assert "0 reports" in (more / "reports/index.html").read_text("utf-8")
    assert Template(more / "quiet.ipynb").parameters == ["week"]


def test_its_archive_transcript_and_word_document_import(more, tmp_path):
    with Workbench(tmp_path / "new") as wb:
        archived, transcript = wb.import_traces(*more.glob("archive/*")), wb.import_traces("transcript.json")
        assert (archived.steps, transcript.steps, transcript.known) == (2, 0, 2)
        assert wb.import_traces("documents/output/brief.docx").steps == 2
        assert wb.replay("documents/output/brief.docx").answer == "Saved."


def test_its_brand_folder_remembers_what_was_filed_and_sent(more):
    call = pack(more / "brand")
    assert call("collect_listings")["listings"][0]["seller"] == "潮鞋小铺"
    assert "维莫拉" in str(call("list_brands"))
    (filed,) = filed_findings.since(more / "brand/output", datetime(2026, 1, 1, tzinfo=UTC))
    (channel,) = call("send_alerts", findings=[filed])["channels"]
    assert (filed["subject"], channel["channel"], channel["sent"], channel["repeated"]) == ("Velmora", "team", 0, 1)


def test_its_documents_folder_is_read(more):
    call = pack(more / "documents")
    assert "T-1" in str(call("search_tickets", query="refunds"))
    assert call("load_template", name="brief")["title"] == "Team brief"
    compared = call("compare_versions", old="output/weekly-report-2026-12-26.md", draft="## Still open\n\n- Nothing.")
    assert "Refunds are slow" in str(compared)


def test_its_network_folder_has_its_history(more):
    site = Site(more / "netops")
    record = read_record(site, "C-4bbf5a85")
    assert record["rollback"] == [[["interface GigabitEthernet1/0/2"], ["description AP-1F-02"]]]
    # The version in a stored change must still be that of the stored configuration, or it could not be rolled back.
    versions = History(site, site.device("sw-f1"), Masker(site.folder)).versions(9e9)
    assert [version.id for version in versions] == ["v703b310120", record["version"]]
    ports = [{"name": "Gi1/0/24", "utilisation_percent": 90}]
    compare_and_record(site, site.device("sw-f1"), ports, 1798000000 + 6 * 86400)
    assert (ports[0]["usual_percent"], ports[0]["off_trend"]) == (22.5, True)
    assert str(site.rules.change_windows[0].end) == "02:00:00"
    assert (len(site.access_points), site.vendors["acme"].aliases) == (2, ["acme_os"])
    assert site.kept("state/host_keys", site.device("sw-f1")).is_file()
    assert [event.host for event in read_source(site.folder / "alarms/lab.log", UTC).events] == ["sw-f1"]


def test_follow_ups_and_ratings_of_format_1_become_conversations_and_outcomes(home):
    with closing(sqlite3.connect(home / ".workbench/store.db")) as old, old:
        seals = old.execute("SELECT coalesce(seal, '') FROM traces ORDER BY started_at, id").fetchall()
        digest = hashlib.sha256("".join(seal for (seal,) in seals).encode()).hexdigest()
        columns = "id, kind, started_at, request, status, origin, detail"
        for at, (key, detail) in enumerate({"a": None, "b": '{"after":"a"}', "c": '{"after":"b"}'}.items()):
            old.execute(
                f"INSERT INTO traces ({columns}) VALUES (?, 'ask', ?, '', 'completed', 'live', ?)", (key, at, detail)
            )
        old.execute("INSERT INTO ratings VALUES ('c', 'bad', 'Wrong box.', 5)")
    with Workbench(home) as wb:
        assert wb.conversations(until=10)[["id", "turns", "outcome"]].to_numpy().tolist() == [["a", 3, "failure"]]
        assert wb.conversation("b").deciding.note == "Wrong box."
        checked = wb.verify(since=10)
        assert checked.ok and checked.digest == digest


def test_the_first_format_of_backup_restores(tmp_path):
    assert Workbench.restore(Path(__file__).parent / "backups/1.zip", tmp_path).traces == 4
    with Workbench(tmp_path) as wb:
        assert wb.verify().ok and wb.approvals()["tool"].tolist() == ["bank.mail", "bank.pay"]


def test_a_store_of_format_2_opens_whole(tmp_path):
    shutil.copytree(Path(__file__).with_name("stores") / "2", tmp_path / ".workbench")
    with Workbench(tmp_path) as wb:
        checked = wb.verify()
        assert checked.ok and checked.digest == "2b91b5ef741b75ca528371f5694728b3150297ee4f7b97f1e7d1c03800d98a14"
        shop = wb.conversations(agent="shop")
        assert shop[["id", "version", "outcome"]].to_numpy().tolist() == [
            ["r-1", "1", "failure"],
            ["r-2", "2", "success"],
        ]
        assert shop["metadata"][0]["channel"] == "web"
        assert wb.problems().to_frame()[["tool", "status"]].to_numpy().tolist() == [["refund_order", "fixed"]]
        assert wb.findings()["verdict"].tolist() == ["confirmed"]


@pytest.mark.parametrize("source", ["0.1/state", "stores/2"])
def test_verdicts_of_formats_1_and_2_stand_as_they_stood_and_keep_their_names(source, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / source, tmp_path / ".workbench")
    with closing(sqlite3.connect(tmp_path / ".workbench/store.db")) as old, old:
        ((key, first, note),) = old.execute("SELECT finding_id, person, note FROM verdicts").fetchall()
        # Then, a verdict replaced whoever's came before, and a note carried the verdict that stood.
        later = [
            (2, key, "false_positive", note, 2e9, "bob", "confirmed", note),
            (3, key, "false_positive", "A toy.", 2e9, "cat", "false_positive", note),
        ]
        old.executemany("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", later)
        old.execute("UPDATE findings SET verdict = 'false_positive', note = 'A toy.'")
    with Workbench(tmp_path) as wb:
        columns = ["verdict", "note", "verdict_by", "disputed"]
        assert wb.findings()[columns].to_numpy().tolist() == [["false_positive", "A toy.", "bob", False]]
        assert wb.verdicts()[["person", "verdict", "change"]].to_numpy().tolist() == [
            [first, "confirmed", "verdict"],
            ["bob", "false_positive", "verdict"],
            ["cat", "false_positive", "note"],
        ]
        monkeypatch.setenv("WORKBENCH_USER", "dan")
        wb.label(key, "confirmed")
        assert wb.disagreements()["said"].tolist() == [{"bob": "false_positive", "dan": "confirmed"}]
        wb.label(key, None)
        assert wb.findings()[columns].to_numpy().tolist() == [["false_positive", "A toy.", "bob", False]]


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_store_of_format_3_opens_whole(tmp_path, monkeypatch, request, kind):
    stored = Path(__file__).with_name("stores") / "3"
    if kind == "sqlite":
        shutil.copytree(stored, tmp_path / ".workbench")
    else:
        server = request.getfixturevalue("postgres")
        server.run(gzip.decompress((stored / "postgres.sql.gz").read_bytes()), name := server.database(empty=True))
        monkeypatch.setenv("WORKBENCH_STORE", server.url(name))
        monkeypatch.setenv("WORKBENCH_KEY", (stored / "redaction.key").read_bytes().hex())
    with Workbench(tmp_path, {"mcpServers": {"kit": plain()}}) as wb:
        checked = wb.verify()
        assert checked.ok and checked.digest == "12a7a2372d53838d1638a52330f5c5f90f9f5d027940c8b64d93642e9f5dca5a"
        assert wb.disagreements()["said"].tolist() == [{"analyst-1": "confirmed", "analyst-2": "false_positive"}]
        assert wb.conversation("r-2").deciding.note == "Checked."
        assert wb.store.query("SELECT item, person FROM handed") == [("r-1", "analyst-2")]
        assert wb.resume(wb.approvals()["trace_id"].item(), approve=True).result == "for kim@example.com"
        assert "refund_order" in set(wb.problems().to_frame()["tool"]) and wb.verify().ok
