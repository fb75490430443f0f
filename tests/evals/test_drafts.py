import json

import pytest

from tests.evals.dialogues import SHOP, call, talk
from tests.support.model_server import Say
from workbench import WorkbenchError

LOOK, CANCEL = call("get_order", order="A1"), call("cancel_order", order="A1", reason="It came far too late for me")


def test_each_decision_of_a_success_is_a_draft_until_its_tag_is_removed(wb, tmp_path):
    logs = [
        talk("a", CANCEL, LOOK, CANCEL, failing=[0], request="Cancel order 11", reward=1),
        talk("twin", CANCEL, LOOK, CANCEL, failing=[0], request="cancel order 12!", reward=1),
        talk("bad", call("exchange_item", item="7"), reward=0),
    ]
    wb.import_traces(logs, outcome="reward")
    path = tmp_path / "cases.jsonl"
    cases = wb.draft_cases("conversations", SHOP, path=path)
    assert cases["expected"].tolist() == [["cancel_order"], ["get_order"], []]
    assert cases["arguments"][0] == [{"order": "A1"}]
    assert [each["role"] for each in cases["request"][0]] == ["system", "user", *["assistant", "tool"] * 2]
    assert cases.attrs["notes"][1:3] == [
        "Decisions left out: 3 nearly the same as another, 2 with a failed call.",
        "Tools with no case: escalate, exchange_item, update_contact.",
    ]
    path.write_text(path.read_text().replace('["draft"]', "[]", 1))
    wb.draft_cases("conversations", path=path)
    run = wb.evaluate(path, SHOP)
    assert "Drafts that no person has confirmed: 2 of 3 cases." in run.notes
    assert any("last message was read in 3 cases" in note for note in run.notes)
    assert run.untested == ["exchange_item", "update_contact", "escalate"]
    cases.to_csv(tmp_path / "cases.csv", index=False)
    assert wb.evaluate(tmp_path / "cases.csv", SHOP).compare(run).same_cases


def test_a_common_tool_does_not_crowd_out_the_others(wb):
    with pytest.raises(WorkbenchError, match="No conversation is known to have succeeded"):
        wb.draft_cases("conversations")
    logs = [talk(word, LOOK, request=f"Find the {word}", reward=1) for word in ("hat", "coat", "sock", "boot")]
    wb.import_traces([*logs, talk("rare", CANCEL, reward=1)], outcome="reward")
    assert wb.draft_cases(per_tool=2)["expected"].tolist() == [["cancel_order"], ["get_order"], ["get_order"], [], []]


@pytest.mark.parametrize("model", ["anthropic:test", "openai:test"])
def test_a_provider_gets_the_dialogue_in_its_own_form(wb, server, model):
    wb.import_traces([talk("a", LOOK, CANCEL, reward=1)], outcome="reward")
    server.script(lambda _: Say(calls=[("cancel_order", {"order": "A1", "reason": "Late"})]))
    assert wb.evaluate(wb.draft_cases()[:1], SHOP, model=model).metrics["exact_accuracy"] == 1
    asked, called, result = server.requests[0].messages[-3:]
    assert asked["content"] == "Please help with my order" and "You serve a shop." in server.requests[0].system
    if model.startswith("anthropic"):
        assert called["content"][0]["input"] == {"order": "A1"}
        assert result["content"][0]["tool_use_id"] == called["content"][0]["id"]
    else:
        assert called["tool_calls"][0]["function"]["name"] == "get_order"
        assert (result["tool_call_id"], result["content"]) == (called["tool_calls"][0]["id"], '{"state":"done"}')
    assert not server.refusals


def test_with_no_model_drafts_come_from_the_definitions_and_say_that_they_are_weak(wb):
    city = {"properties": {"city": {"type": "string", "description": "A city, such as 'Oslo'."}}, "required": ["city"]}
    tools = [{"name": "sky", "description": "Get the forecast. It is free.", "inputSchema": city}, *SHOP]
    cases = wb.draft_cases("tools", tools)
    assert cases.loc[0, ["request", "arguments"]].tolist() == ["Get the forecast (city: Oslo)", [{"city": "Oslo"}]]
    assert set(cases["tags"].explode()) == {"draft", "near-miss", "no-tool"}
    assert cases["basis"].str.startswith("Weak").all()
    assert wb.evaluate(cases, tools).untested == []


def test_a_model_writes_drafts_and_what_it_garbles_is_named(wb, server):
    def write(asked):
        if json.loads(asked.request)["tool"] != "get_order":
            return Say("Sorry.")
        near = [{"request": "Stop A1", "tool": "cancel_order"}, {"request": "Fly", "tool": "made_up"}]
        return Say(json.dumps({"requests": ["What is in A1?"], "near_misses": near, "no_tool": ["I like orders"]}))

    server.script(write)
    cases = wb.draft_cases("tools", SHOP[:2], model="openai:test")
    assert cases["expected"].tolist() == [["get_order"], ["cancel_order"], []]
    assert "Nothing was written for 1 tool; cancel_order" in cases.attrs["notes"][1]


@pytest.fixture
def drafts(wb, tmp_path):
    wb.import_traces([talk("a", LOOK, CANCEL, request="取消 <b>A1</b>", reward=1, task_id=7)], outcome="reward")
    ids = list(wb.draft_cases("conversations", SHOP, path=tmp_path / "cases.jsonl")["id"])
    return tmp_path / "cases.jsonl", ids


def test_a_person_confirms_corrects_and_drops_drafts(wb, drafts):
    path, (cancel, look, speak) = drafts
    mine = '{"Query": "Swap it",  "Tool": "exchange_item", "Tags": "must-pass, needs-label", "id": "mine"}\r\n'
    path.write_bytes(before := path.read_bytes() + mine.encode())
    view = wb.confirm_cases(path, SHOP)
    assert "Tools with no case: escalate, update_contact." in view.static() and "&lt;b&gt;A1" in view.static()
    view.table.press("Confirm", look)
    view.table.press("Drop", speak)
    view.right_tools.value = "cancel_order + escalat"
    assert 'Did you mean "escalate"?' in view.table.press("Correct", cancel)["text"]
    view.right_tools.value = "cancel_order + escalate"
    view.table.press("Correct", cancel)
    assert list(view.to_frame()["state"]) == ["confirmed", "confirmed", "dropped", "to confirm"]
    assert path.read_bytes().endswith(mine.encode())
    view.table.press("No tool", "mine")
    mine_now = json.loads(path.read_text().splitlines()[-1])
    assert mine_now == {"Query": "Swap it", "Tool": [], "Tags": ["must-pass"], "id": "mine"}

    decided = path.read_bytes()
    wb.draft_cases("conversations", path=path)
    run = wb.evaluate(path, SHOP)
    assert run.notes[0] == "Left out: 1 dropped draft." and run.results[0].case.group == "task 7"
    labels = [(label.name, label.arguments) for label in run.results[0].case.expected]
    assert labels == [("cancel_order", {"order": "A1"}), ("escalate", None)]
    path.write_bytes(decided)
    view.table.press("Undo", cancel, look, speak, "mine")
    assert path.read_bytes() == before


def test_a_draft_that_changed_in_the_file_is_shown_again_before_it_can_be_confirmed(wb, drafts):
    path, (cancel, *_) = drafts
    view = wb.confirm_cases(path)
    path.write_text(edited := path.read_text().replace('"expected":["cancel_order"]', '"expected":["escalate"]'))
    assert "has changed" in view.table.press("Confirm", cancel)["text"] and path.read_text() == edited
    assert view.to_frame()["tool"][cancel] == "escalate"
    assert not view.table.press("Confirm", cancel).get("failed")
    again = wb.confirm_cases(path)
    again.table.press("Undo", cancel)
    assert again.to_frame()["state"][cancel] == "to confirm"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "request,expected\nHi,\n", "in a .jsonl file"),
        ("a.jsonl", '[{"request": "Hi", "expected": []}]', "each case on one line"),
        ("a.jsonl", '{"id": 1, "request": "Hi", "expected": []}\n' * 2, 'the id "1" is used twice'),
    ],
)
def test_a_file_that_cannot_take_decisions_is_refused(wb, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(WorkbenchError, match=message):
        wb.confirm_cases(tmp_path / name)
