import json
from importlib.resources import files

import pytest

from tests.support.servers.launch import plain
from workbench.evals.labels import gist
from workbench.planner.intent import is_courtesy
from workbench.planner.small_talk import examples, kind_of
from workbench.routing.encoder import load_encoder
from workbench.routing.model_files import ENGLISH_MODEL
from workbench.store.evals import TraceLabels
from workbench.store.traffic import successful_requests

TOOLS = {"get_weather": "The weather forecast for a city.", "list_loans": "List the books that are on loan."}


def run(name, reward, *turns):
    messages = []
    for number, (request, tool, *result) in enumerate(turns):
        messages.append({"role": "user", "content": request})
        if tool:
            call = {"id": f"{name}{number}", "type": "function", "function": {"name": tool, "arguments": "{}"}}
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result[0] if result else "ok"})
        messages.append({"role": "assistant", "content": "Here you are."})
    return {"name": name, "reward": reward, "messages": messages}


@pytest.fixture
def desk(bench, tmp_path):
    listed = [
        {"name": name, "description": text, "annotations": {"readOnlyHint": True}} for name, text in TOOLS.items()
    ]
    (tmp_path / "tools.json").write_text(json.dumps([tool | {"inputSchema": {"type": "object"}} for tool in listed]))
    return lambda toml=None: bench({"desk": plain("--only", "--catalog", tmp_path / "tools.json")}, toml)


def called(trace):
    return [step.tool for step in trace.steps if step.kind == "call_tool"]


def test_only_what_went_well_is_learned(desk):
    wb = desk()
    runs = [
        run("a", 1, ("I need a list", None), ("The purple sheet", "list_loans"), ("Nice weather we have", None)),
        run("b", 0, ("The green sheet", "get_weather")),
        run("c", 1, ("The red sheet", "list_loans", "Error: no such sheet"), ("2", "list_loans")),
        run("d", 1, ("The grey sheet", "get_weather")),
        run("e", 1, ("The pink sheet", "get_weather")),
    ]
    wb.import_traces(runs, agent="desk", outcome="reward")
    wb.import_traces([run("f", 1, ("Will it rain?", None))], agent="chat", outcome="reward")
    ids = {row.metadata["name"]: row.id for row in wb.conversations().itertuples()}
    wb.add_outcomes([{"conversation": ids["d"], "outcome": "failure"}])
    store = wb._services.store
    TraceLabels(store).put("t", "The pink sheet", ["list_loans"])
    assert successful_requests(store, wb.tools) == [("The purple sheet", ["list_loans"]), ("Nice weather we have", [])]
    assert successful_requests(store, wb.tools, without={ids["a"]}) == []


def test_the_agent_learns_from_its_traffic_and_an_evaluation_not_from_what_it_scores(desk):
    wb, jargon, remark = desk(), "Pull up the purple sheet", "The weather forecast on TV is never right"
    assert (called(wb.ask(jargon)), called(wb.ask(remark))) == ([], ["desk.get_weather"])
    turns = ("Pull the purple sheet for me", "list_loans"), ("The weather forecast on TV was not right", None)
    wb.import_traces([run("a", 1, *turns)], outcome="reward")
    assert (called(wb.ask(jargon)), called(wb.ask(remark))) == (["desk.list_loans"], [])

    case = {"request": jargon, "expected": "list_loans"}
    taught = wb.evaluate([case], selector="hybrid")
    assert taught.metrics["accuracy"] == 1 and "2 requests that went well" in taught.notes[0]
    (source,) = wb.conversations().query("outcome == 'success'")["id"]
    assert wb.evaluate([case | {"conversation": source}], selector="hybrid").metrics["accuracy"] == 0
    assert called(desk("[routing]\nlearn_from_traffic = false\n").ask(jargon)) == []


def test_when_unsure_it_asks_and_takes_a_number_or_a_name(desk, cli):
    wb, vague = desk(), "Should I pack an umbrella?"
    asked = wb.ask(vague)
    assert (asked.status, called(asked)) == ("needs_input", []) and "1. desk.get_weather: The weather" in asked.answer
    assert wb.resume(asked, input="7").answer == asked.answer
    assert called(wb.resume(asked, input="get_weather")) == ["desk.get_weather"]
    assert called(wb.ask("1", after=wb.ask(vague))) == ["desk.get_weather"]
    assert called(desk().ask("１", after=wb.ask(vague))) == ["desk.get_weather"]
    assert called(wb.ask("List the books on loan", after=wb.ask(vague))) == ["desk.list_loans"]
    assert "--input NUMBER" in cli("ask", vague, "--home", wb.home).stderr


@pytest.mark.parametrize(
    ("clause", "kind"),
    [
        ("thanks ever so much", "courtesy"),
        ("i am so annoyed", "remark"),
        ("forget i asked", "retraction"),
        ("write a thank-you letter", "request"),
        ("the vpn keeps dropping", "request"),
        ("main", "request"),
    ],
)
def test_small_talk_is_known_in_words_that_no_example_has(clause, kind):
    assert clause not in dict(examples()) and kind_of(clause, load_encoder(ENGLISH_MODEL)) == kind


def test_courtesy_is_known_without_a_model():
    assert all(is_courtesy(each, None) for each in ("Hello!", "Thanks, bye", "谢谢，再见"))
    assert not any(is_courtesy(each, None) for each in ("Hello, list the loans", "你好，查一下天气"))


def test_no_example_of_small_talk_is_a_case_of_a_pack():
    sheets = [sheet for pack in files("workbench.packs").iterdir() if (sheet := pack / "cases.jsonl").is_file()]
    cases = {gist(json.loads(line)["request"]) for sheet in sheets for line in sheet.read_text("utf-8").splitlines()}
    assert cases and cases.isdisjoint(gist(text) for text, _ in examples())


def test_to_give_the_value_that_a_choice_lacks_is_to_choose_it(bench, tmp_path):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    tool = {"name": "get_weather", "description": TOOLS["get_weather"], "annotations": {"readOnlyHint": True}}
    (tmp_path / "tools.json").write_text(json.dumps([tool | {"inputSchema": schema}]))
    wb, vague = bench({"desk": plain("--only", "--catalog", tmp_path / "tools.json")}), "Will it rain tomorrow?"
    asked = wb.ask(vague)
    assert "It needs city." in asked.answer and wb.resume(asked, input="no").answer == asked.answer
    assert "needs city" in wb.resume(asked, input="1").answer
    for ended in (
        wb.resume(asked, input="Oslo"),
        wb.resume(wb.ask(vague), input={"city": "Oslo"}),
        wb.ask("In Oslo", after=wb.ask(vague)),
    ):
        assert ended.result["arguments"] == {"city": "Oslo"}
