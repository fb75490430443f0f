import json
import zipfile
from pathlib import Path

import docx
import pytest

from tests.support.model_server import Say
from workbench import Workbench, WorkbenchError
from workbench.exchange.sealed_files import DOCX_PART, open_sealed, sealed_html
from workbench.packs.documents.demo import FLAWED_DRAFT

ADDRESS = "someone@example.com"


@pytest.fixture(scope="module")
def approved(demo, server):
    """A run in which a model searched, gave its reasons, and was allowed to save a page."""
    saving = {"sections": ["The hit rate is 93%. </script><b>"], "format": "html", "name": "approved"}
    server.script(
        Say("I need the figure first.", calls=[("search_documents", {"query": "cache hit rate"})]),
        Say("Now I save it.", calls=[("render_document", saving)]),
        Say("The cache hit rate is 93%."),
    )
    waiting = demo.ask(f"Save the cache hit rate for {ADDRESS}", model="anthropic:test")
    return demo.resume(waiting.id, approve=True, reason="Looks right")


@pytest.fixture
def pack(demo, approved, cli, tmp_path):
    assert cli("audit-pack", approved.id, "--out", tmp_path / "pack.html", "--home", demo.home).exit_code == 0
    return tmp_path / "pack.html"


def rendered(demo, form):
    given = {"topic": "checkout latency cache load test", "draft": FLAWED_DRAFT, "format": form}
    return Path(demo.run("checked-brief", given).steps[-1].result["document"]["path"])


def test_the_pack_holds_the_whole_decision_trail_redacted(pack, approved):
    page, trail = pack.read_text(), open_sealed(pack).trail
    readable = page.partition('id="workbench-trail"')[0]
    shown = ("Save the cache", "compare_versions", "I need the figure first.", "Looks right", "93%", trail.seal)
    assert [text for text in shown if text not in readable] == []
    assert ADDRESS not in page and "</script><b>" not in page
    assert [json.loads(line)["kind"] for line in trail.text.splitlines()[1:]] == [step.kind for step in approved.steps]


def test_the_pack_replays_in_another_workspace(pack, approved, tmp_path):
    with Workbench(tmp_path / "elsewhere") as other:
        replay = other.replay(pack)
        assert replay.same and replay.answer == approved.answer


@pytest.mark.parametrize(
    ("old", "new"),
    [("<h1>Audit pack", "<h1>Other pack"), ('"query":"cache hit rate"', '"query":"x"'), ("workbench-seal", "")],
)
def test_verify_detects_a_changed_page(pack, cli, demo, old, new):
    assert cli("verify", pack).exit_code == 0
    pack.write_text(pack.read_text().replace(old, new))
    outcome = cli("verify", pack)
    assert outcome.exit_code == 1 and "changed after it was sealed" in outcome.output
    with pytest.raises(WorkbenchError, match="cannot be trusted"):
        demo.replay(pack)


def test_a_changed_step_is_named_even_under_a_new_seal(pack, cli):
    page = pack.read_text().rpartition("<!-- workbench-seal")[0]
    pack.write_bytes(sealed_html(page.replace('"query":"cache hit rate"', '"query":"x"')))
    outcome = cli("verify", pack)
    assert outcome.exit_code == 1 and "step 3: edited" in outcome.output


def test_a_rendered_page_carries_its_trail(demo, approved, cli):
    for page in (rendered(demo, "html"), demo.home / "data/documents/output/approved.html"):
        assert "How this document was made" in page.read_text() and cli("verify", page).exit_code == 0


def test_a_docx_has_its_sources_as_comments_and_shows_a_change(demo, cli, tmp_path):
    path = rendered(demo, "docx")
    comments = "\n".join(comment.text for comment in docx.Document(path).comments)
    assert "The source has 93%, not 97%." in comments and "doc://source/notes/checkout-latency.md" in comments
    assert cli("verify", path).exit_code == 0 and demo.replay(path).same

    for part in ("word/document.xml", DOCX_PART):
        with zipfile.ZipFile(path) as source, zipfile.ZipFile(tmp_path / "edited.docx", "w") as edited:
            edited.comment = source.comment
            for name in source.namelist():
                edited.writestr(name, source.read(name).replace(b"97%", b"93%" if name == part else b"97%"))
        assert cli("verify", tmp_path / "edited.docx").exit_code == 1


def test_every_line_and_table_row_of_a_report_has_a_comment(demo):
    trace = demo.run("weekly-report", {"format": "docx"})
    cited = [paragraph for paragraph in demo.provenance(trace).paragraphs if paragraph.claims]
    assert any(paragraph.block.cells for paragraph in cited)
    assert len(docx.Document(trace.result["path"]).comments) == len(cited)


@pytest.mark.parametrize(("name", "code"), [("plain.html", 1), ("plain.docx", 1), ("absent.html", 2)])
def test_verify_names_a_file_that_has_no_trail(cli, tmp_path, name, code):
    for plain in ("plain.html", "plain.docx"):
        (tmp_path / plain).write_text("<p>Hello</p>")
    outcome = cli("verify", tmp_path / name)
    assert outcome.exit_code == code and name in outcome.output
