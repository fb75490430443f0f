"""Several people on one store: who said what, disagreements, queues and agreement."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from sklearn.metrics import cohen_kappa_score

from tests.support.chats import refunded, refused
from tests.support.stores import BOTH
from workbench import WorkbenchError
from workbench.config.person import current_person
from workbench.config.review import ReviewSettings
from workbench.core import clock
from workbench.core.errors import StoreError
from workbench.core.finding import Finding
from workbench.store.findings import Findings
from workbench.store.ratings import Ratings
from workbench.store.review_queue import ReviewQueue
from workbench.store.verdicts import Verdicts
from workbench.ui.traces.trace_view import step_detail
from workbench.ui.widgets import follower

pytestmark = BOTH
_numbers = count()


@pytest.fixture
def wb(bench):
    return bench({})


@pytest.fixture
def be(monkeypatch):
    """``be("ann")``: what follows is done by her."""
    return lambda name: monkeypatch.setenv("WORKBENCH_USER", name)


@pytest.fixture
def later(monkeypatch):
    def pass_minutes(minutes):
        monkeypatch.setattr(clock, "now", lambda now=clock.now: now() + minutes * 60)

    return pass_minutes


def report(wb, how_many, trace_id="t", **given):
    ids, now = [f"f-{next(_numbers):04}" for _ in range(how_many)], time.time()
    Findings(wb.store).add(
        Finding(key, "Velmora", "copy", "high", 0.5, key, [], trace_id, [1], "shop.check", created_at=now - n, **given)
        for n, key in enumerate(ids)
    )
    return ids


def standing(wb, key):
    row = wb.findings().fillna({"verdict": ""}).set_index("id").loc[key]
    return row["verdict"], row["verdict_by"], bool(row["disputed"])


def shown(queue):
    return [row["id"] for row in queue.page["rows"]]


def test_who_is_the_workbench_user_else_the_hubs_else_the_login(monkeypatch):
    for name, value in {"LOGNAME": "login", "JUPYTERHUB_USER": "hub", "WORKBENCH_USER": "王芳"}.items():
        monkeypatch.setenv(name, value)
        assert current_person() == value
    monkeypatch.setenv("WORKBENCH_USER", " ")
    assert current_person() == "hub"


def test_two_verdicts_are_kept_and_disputed_until_someone_settles_them(wb, be, caplog, tmp_path):
    key, agreed = report(wb, 2)
    be("ann")
    wb.label([key, agreed], "confirmed", "a copy")
    be("bob")
    wb.label(agreed, "confirmed")
    wb.label(key, "false_positive", "a toy")
    assert "A colleague disagrees on 1 finding" in caplog.text
    assert (standing(wb, key), standing(wb, agreed)) == (("", "ann, bob", True), ("confirmed", "ann, bob", False))
    assert wb.disagreements()[["about", "id", "said", "notes"]].to_numpy().tolist() == [
        ["finding", key, {"ann": "confirmed", "bob": "false_positive"}, {"ann": "a copy", "bob": "a toy"}]
    ]
    explorer = wb.explore_findings(disputed=True)
    assert shown(explorer) == [key] and "1 disputed" in explorer.overview
    assert all(word in explorer.static() for word in ("People disagree", "a copy", "a toy"))
    assert "People disagree on 1." in wb.export_findings(tmp_path / "r.md").read_text("utf-8")

    be("cat")
    assert wb.explore_findings().press("Settle as confirmed", agreed)["failed"]
    explorer.press("Settle as confirmed", key)
    assert standing(wb, key) == ("confirmed", "cat", False) and wb.disagreements().empty
    history = wb.verdicts().query("finding_id == @key")[["person", "verdict", "change"]].to_numpy().tolist()
    assert history == [
        ["ann", "confirmed", "verdict"],
        ["bob", "false_positive", "verdict"],
        ["cat", "confirmed", "settle"],
    ]
    # Settling changes nobody's own word.
    assert wb.agreement()[["first", "second", "cases", "agreement"]].to_numpy().tolist() == [["ann", "bob", 2, 0.5]]
    explorer.press("Undo")
    assert standing(wb, key) == ("", "ann, bob", True)
    be("bob")
    wb.label(key, "confirmed")
    assert standing(wb, key) == ("confirmed", "ann, bob", False)


def test_undoing_and_reopening_touch_only_ones_own(wb, be):
    (key,), verdicts = report(wb, 1), Verdicts(wb.store)
    be("ann")
    hers = verdicts.label([key], "confirmed", "hers")
    be("bob")
    assert "a colleague's stays" in wb.explore_findings().press("Reopen", key)["text"]
    assert verdicts.undo(hers) == [] and standing(wb, key) == ("confirmed", "ann", False)
    his = verdicts.label([key], "false_positive", "his")
    be("ann")
    assert verdicts.undo(hers) == [key] and verdicts.undo(hers) == []
    assert (standing(wb, key), wb.findings()["note"][0]) == (("false_positive", "bob", False), "his")
    be("bob")
    verdicts.undo(his)
    assert (standing(wb, key), wb.findings()["note"][0]) == (("", "", False), "")


def test_a_disputed_finding_outlasts_a_new_sighting_and_its_trace(wb, be):
    wb.import_traces([refunded(at=time.time() - 90 * 86400)])
    key, _ = report(wb, 2, wb.traces()["id"][0])
    (first,) = Findings(wb.store).among([key])
    for name, verdict in {"ann": "confirmed", "bob": "false_positive"}.items():
        be(name)
        wb.label(key, verdict)
    Findings(wb.store).add([first])
    wb.prune("30d")
    assert wb.findings()["id"].tolist() == [key] and standing(wb, key) == ("", "ann, bob", True)
    wb.settle(key, None)
    assert standing(wb, key) == ("", "", False)


def test_outcomes_are_disputed_until_settled_also_in_the_audit_and_an_export(wb, be, bench, tmp_path):
    wb.import_traces([refunded(id=key, ok=True) for key in "xy"], outcome="ok")
    for name, outcome in {"ann@example.com": "failure", "bob": "success"}.items():
        be(name)
        wb.add_outcomes(
            [{"conversation": "x", "outcome": outcome, "note": f"a {outcome}"}, {"conversation": "y", "outcome": 0}]
        )
    rows = wb.conversations().set_index("id").sort_index()[["outcome", "outcome_by", "disputed"]].to_numpy().tolist()
    assert rows == [["success", "bob", True], ["failure", "bob", False]]
    assert wb.disagreements()["said"].tolist() == [{"ann@example.com": "failure", "bob": "success"}]
    assert "People disagree" in wb.conversation("x")._repr_html_()
    assert "People disagree on the outcome of 1 conversation" in wb.explore_problems().static()
    audit = wb.audit()
    assert "Settle the disagreement on 1 conversation: %problems --disputed" in repr(audit)
    assert "a failure" in audit.section("backlog").html and "50% (1 of 2" in audit.section("backlog").html

    be("cat")
    settling = wb.review(disputed=True)
    assert "ann@example.com" in settling.shown["html"] and "1 disagreement to settle" in settling.static()
    settling.press("Bad", text="It was the wrong order.")
    assert wb.disagreements().empty and not wb.conversations()["disputed"].any()
    assert "Failed, as settled by cat" in wb.conversation("x")._repr_html_()
    assert "cat" not in wb.agreement()[["first", "second"]].to_numpy()
    wb.export(tmp_path / "out.jsonl")
    copy = bench({}, home=tmp_path / "copy")
    copy.import_traces(tmp_path / "out.jsonl")
    assert copy.conversation("x").deciding.settles and copy.disagreements().empty

    be("dan")
    wb.add_outcomes([{"conversation": "x", "outcome": "success"}])
    assert wb.disagreements()["said"].tolist() == [{"cat": "failure", "dan": "success"}]
    for wrong, named in ((("x", "good"), "false_positive"), (("z", "success"), '"z"'), (("x", "confirmed"), '"x"')):
        with pytest.raises(WorkbenchError, match=named):
            wb.settle(*wrong)
    late = wb.review(disputed=True)
    be("eve")
    wb.settle("x", "success")
    assert "eve has ended this disagreement" in late.press("Bad")["confirm"]["question"]
    assert wb.disagreements().empty and wb.conversation("x").outcome == "success"


def test_ratings_and_problem_statuses_name_who(wb, be):
    wb.import_traces([refused()])
    trace = wb.traces()["id"][0]
    for name, rating in {"ann": "bad", "bob@example.com": "good"}.items():
        be(name)
        wb.rate(trace, rating)
    assert [(each.person, each.rating) for each in Ratings(wb.store).of(trace)] == [
        ("ann", "bad"),
        ("bob@example.com", "good"),
    ]
    assert wb.conversation(trace).disputed
    wb.mark_problem(wb.problems()[0], "fixed")
    assert wb.problems().to_frame()["marked_by"].tolist() == ["bob@example.com"]
    assert "bob@example.com" in wb.explore_problems().table.page["rows"][0]["html"]


def test_a_label_names_who_and_only_they_undo_it(wb, be, tmp_path):
    wb.import_traces([refunded()])
    trace = wb.traces()["id"][0]
    be("ann")
    hers = wb.label_traces(tmp_path / "ann.csv")
    be("bob")
    wb.label_traces(tmp_path / "bob.csv").table.press("Confirm", trace)
    be("ann")
    hers.catch_up()
    assert hers.to_frame()[["state", "by"]].to_numpy().tolist() == [["to label", "bob: refund_order"]]
    assert "That label is bob's" in hers.table.press("Undo", trace)["text"]
    hers.table.press("No tool", trace)
    assert hers.to_frame()["by"].tolist() == ["ann"]


def test_an_approval_names_who_gave_it(bench, be):
    be("ann")
    wb = bench(toml='[tools."kit.echo"]\napproval = "always"')
    waiting = wb.ask('echo the text "one"')
    be("bob@example.com")
    wb.resume(waiting, approve=True)
    (step,) = [each for each in wb.trace(waiting.id).steps if "approval" in each.detail]
    assert step.detail["approval"]["by"] == "bob@example.com" and wb.verify().ok
    assert "Approved by <b>bob@example.com</b>" in step_detail(step)
    assert "bob@example.com" in wb.audit().section("approvals").html


def test_agreement_covers_findings_and_takes_chance_within_each_kind(wb, be):
    draw, ids = random.Random(1), report(wb, 40)
    wb.import_traces([refunded(id=f"c{n}") for n in range(20)])
    said = {name: [draw.random() < 0.9 for _ in ids] for name in ("ann", "bob")}
    for name, words in said.items():
        be(name)
        for word, verdict in {True: "confirmed", False: "false_positive"}.items():
            wb.label([key for key, each in zip(ids, words, strict=True) if each is word], verdict)
        wb.add_outcomes([{"conversation": f"c{n}", "outcome": "failure"} for n in range(20)])
    (alone,), (both,) = (wb.agreement(about=about).to_dict("records") for about in ("findings", None))
    assert alone["kappa"] == pytest.approx(cohen_kappa_score(*said.values()))
    assert (both["cases"], both["conversations"], both["findings"]) == (60, 20, 40)
    # Twenty cases on which both always say the same are no evidence of agreement beyond chance.
    assert both["kappa"] == pytest.approx(alone["kappa"]) and both["agreement"] > alone["agreement"]
    assert wb.agreement(until="1d").empty


def test_people_who_take_at_once_get_different_items_and_the_chosen_share_twice(wb):
    items, settings = [f"item-{n}" for n in range(400)], ReviewSettings(overlap=0.25)
    queues = [ReviewQueue(wb.store, "q", name, settings, lambda _: {}) for name in ("ann", "bob", "cat", "dan")]

    def work(queue):
        mine = []
        while taken := queue.take([item for item in items if item not in mine], 20):
            mine += taken
        return mine

    with ThreadPoolExecutor(4) as pool:
        handed = [item for mine in pool.map(work, queues) for item in mine]
    assert [handed.count(item) for item in items] == [1 + queues[0].rated_twice(item) for item in items]
    assert 80 <= len(handed) - len(items) <= 120


def test_the_queue_of_findings_is_blind_and_deals_page_after_page(wb, be):
    ids = report(wb, 13, needs_review=True)
    report(wb, 2)
    be("ann")
    hers = wb.explore_findings(review=True, queue=True)
    assert shown(hers) == ids[:10] == shown(wb.explore_findings(review=True, queue=True))
    be("bob")
    assert shown(wb.explore_findings(review=True, queue=True)) == ids[10:]
    be("ann")
    hers.press("Confirm", *ids[:10], note="her reason")
    assert "None is left for you" in hers.overview and "3 with bob" in hers.overview

    be("cat")
    second = wb.explore_findings(review=True, overlap=1)
    assert shown(second) == ids[:10]
    second.press("False positive", ids[0], note="his reason", was="")
    everything = str([second.page, second.overview, second.thresholds, second.static(), second.answer])
    everything += second.to_frame().to_csv()
    assert "his reason" in everything
    assert not any(word in everything for word in ("her reason", "Confirmed", "Disputed", "disagree", ">ann"))
    assert wb.disagreements()["notes"].tolist() == [{"ann": "her reason", "cat": "his reason"}]
    second.press("Confirm", ids[9])
    assert second.to_frame()["id"].tolist() == ids
    be("dan")
    assert shown(wb.explore_findings(review=True, overlap=1)) == []
    with pytest.raises(WorkbenchError, match="from 0 to 1"):
        wb.explore_findings(overlap=20)


def test_an_abandoned_finding_comes_back_and_one_in_use_does_not(wb, be, later, bench):
    ids = report(wb, 3)
    be("ann")
    hers = wb.explore_findings(queue=True)
    later(10)
    hers.press("Confirm", ids[0])
    later(10)
    be("bob")
    other = bench({})
    his = other.explore_findings(queue=True)
    assert shown(his) == []
    later(6)
    his.catch_up()
    assert "Press More for 2 findings" in his.overview
    his.press("More")
    assert shown(his) == ids[1:]
    hers.catch_up()
    assert shown(hers) == ids and "Passed to a colleague" in hers.page["rows"][1]["html"]
    other.close()
    be("cat")
    assert shown(wb.explore_findings(queue=True)) == ids[1:]


def rate(reviewer, how_many, word="Good"):
    rated = []
    for _ in range(how_many):
        rated += reviewer.shown["seen"]
        assert not reviewer.press(word).get("failed")
    return rated


def test_reviewers_share_one_random_sample_and_one_who_stops_leaves_no_gap(wb, be, later):
    wb.import_traces([refunded(id=f"c{n}") for n in range(12)])
    be("ann")
    hers = wb.review()
    be("bob")
    his = wb.review()
    rated = rate(hers, 2) + rate(his, 9)
    (abandoned,) = hers.shown["seen"]
    assert len({*rated, abandoned}) == 12 and his.press("Good")["failed"]
    assert wb.success_rate().sample.rated == 11
    later(16)
    his.catch_up()
    his.press("More")
    assert rate(his, 1) == [abandoned]

    be("cat")
    second = wb.review(overlap=1)
    assert not any(word in second.shown["html"] for word in ("ann", "bob", "rated this", "according to"))
    rate(second, 1, "Skip")
    rate(second, 11, "Bad")
    assert (second.sample.rated, second.sample.skipped, len(wb.disagreements())) == (12, 0, 11)
    be("dan")
    assert "None is left" in wb.review(overlap=1).static()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_open_views_follow_a_colleague_hold_their_rows_and_outlast_an_outage(wb, be, bench, monkeypatch):
    monkeypatch.setattr(follower, "POLL_SECONDS", 0.01)
    wb.import_traces([refused()])
    ids, colleague = report(wb, 12, needs_review=True), bench({})
    explorer, problems = wb.explore_findings(review=True), wb.explore_problems()
    explorer.hold(ids[:10])
    for view in (explorer, problems):
        view.start_following()
    be("bob")
    colleague.label(ids[1:4:2], "confirmed")
    colleague.mark_problem(colleague.problems()[0], "ignored")
    until(lambda: "bob" in explorer.page["rows"][3]["html"] and "bob" in problems.table.page["rows"][0]["html"])
    assert shown(explorer) == ids[:10] and explorer.page["behind"]
    # What is above the row that was judged may go. The next key may be meant for the row below it.
    explorer.press("Confirm", ids[2])
    assert shown(explorer) == [ids[0], *ids[3:]]
    explorer.hold([])
    assert shown(explorer) == [ids[0], *ids[4:]] and not explorer.page["behind"]

    def away():
        raise StoreError("It is away.")

    with monkeypatch.context() as patch:
        patch.setattr(wb.store, "changes_seen", away)
        until(lambda: "It is away." in explorer.warning)
        colleague.label(ids[0], "confirmed")
    until(lambda: shown(explorer) == ids[4:] and not explorer.warning)

    # A view that wrote whenever it read would set every other view reading, for ever.
    before = colleague.store.changes_seen()
    for view in (explorer, problems, board := wb.dashboard()):
        view.catch_up()
    assert colleague.store.changes_seen() == before
    wb.close()
    assert "no longer updates" in explorer.warning and "no longer updates" in board.static()
