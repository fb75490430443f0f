"""What the audit, the costs and the live views say of imported conversations."""

import pytest

from workbench import Workbench, WorkbenchError
from workbench.app.demo import invented_agent
from workbench.core import clock


def record(number, outcome=None, *, model="house-model", usage=None, **fields):
    call = {"id": "c", "type": "function", "function": {"name": "find", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": f"Where is <b>order</b> {number}?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "Error: no such order" if outcome is False else "On its way"},
        {"role": "assistant", "content": "I have looked.", "model": model, "usage": usage},
    ]
    return {"conversation_id": f"c-{number}", "solved": outcome, "messages": messages, **fields}


def versions(failures):
    """Forty conversations of each version, and six of an agent that has no outcomes."""
    for version, failed in failures.items():
        for n in range(40):
            yield record(f"{version}-{n}", n >= failed, agent="desk", version=version)
    yield from (record(n, agent="sales") for n in range(6))


@pytest.fixture
def wb(tmp_path):
    (tmp_path / "workbench.toml").write_text(
        '[prices]\n"openai:house-model" = {input = 2, output = 8, cache_read = 0.5}'
    )
    with Workbench(tmp_path) as workbench:
        yield workbench


def test_the_audit_opens_with_conversations_and_names_only_a_clear_change(wb):
    wb.import_traces(versions({"1": 20, "2": 17, "3": 2}), outcome="solved")
    summary = wb.audit().summary()
    assert summary.text.startswith("Conversations: 39 of 120 failed (32%; 95% interval 25–41%). Another 6 have no")
    assert "Version 3 of desk fails less often than 2" in summary.text and "Version 2" not in summary.text
    assert "no clear change from 1" in summary.html and "better than 2" in summary.html
    assert "126 calls went to 1 tool: 39 failed" in summary.text
    assert "120 个对话中有 39 个失败" in wb.audit(language="zh").summary().text
    page = wb.audit()._repr_html_()
    assert "&lt;b&gt;order" in page and "<b>order" not in page


def test_with_no_outcomes_success_is_unknown(wb):
    wb.import_traces([record(n, agent="desk") for n in range(3)])
    text = wb.audit().summary().text
    assert "Of 3 conversations, none has an outcome, so how many succeeded is unknown." in text
    assert "--outcome" in text


def test_every_view_filters_by_agent_and_version(wb):
    wb.import_traces(versions({"1": 2, "2": 20}), outcome="solved")
    text = wb.audit(agent="desk", version=2).summary().text
    assert "20 of 40 failed" in text and "40 calls went" in text
    assert "20 of 40 conversations failed; 40 calls, 20 failed" in wb.dashboard(version="2").static()
    assert len(wb.dashboard(agent="sales").to_frame()) == 6
    assert wb.explore_steps(agent="sales").to_frame()["trace_id"].nunique() == 6
    assert "desk 2" in wb.explore_steps(version="2").static()
    for view in (wb.audit, wb.dashboard, wb.explore_steps):
        with pytest.raises(WorkbenchError, match='Did you mean "desk"'):
            view(agent="dsk")


def test_the_audit_of_one_day_works(wb):
    wb.import_traces([record(1, True)], outcome="solved")
    day = wb.conversations()["started_at"][0].date().isoformat()
    page = wb.audit(day=day).summary().html + wb.audit(day=day).section("usage").html
    assert "Daily audit" in page and "the day before" in page and "week" not in page


def test_another_agents_traffic_is_no_change_and_advice_stands_once(wb):
    with clock.sample_time(clock.now() - 7 * 86_400):
        wb.import_traces([record(f"old-{n}", False, agent="desk") for n in range(20)], outcome="solved")
    failing = [record(n, False, agent="sales") for n in range(2)]
    for each, error in zip(failing, ("Error: the till is shut", "Error: the line is down"), strict=True):
        each["messages"][2]["content"] = error
    wb.import_traces([*failing, *(record(n, True, agent="sales") for n in range(2, 40))], outcome="solved")
    summary = wb.audit().summary()
    assert "Down from" not in summary.text and "first time" not in summary.text
    assert "checkup" not in summary.text and "<th>Version" not in summary.html
    assert len(wb.problems("1d")) == 2 and summary.html.count("send its owner the examples") == 1


def test_a_record_too_long_for_the_appendix_is_named_and_never_drawn(wb, monkeypatch):
    long = record(1, False)
    asked, answered = long["messages"][1:3]
    long["messages"][1:3] = [
        each
        for n in range(200)
        for each in (
            asked | {"tool_calls": [asked["tool_calls"][0] | {"id": f"c{n}"}]},
            answered | {"tool_call_id": f"c{n}"},
        )
    ]
    wb.import_traces([long], outcome="solved")
    monkeypatch.setattr("workbench.ui.traces.trace_view.step_detail", lambda *_, **__: pytest.fail("It was drawn."))
    page = wb.audit().summary().html
    assert "<code>c-1</code>" in page and "Example →" not in page


def test_tokens_and_cost_belong_to_each_model(wb):
    cached = {"prompt_tokens": 1_000_000, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 900_000}}
    small = {"prompt_tokens": 1_000, "completion_tokens": 100}
    models = {"house-model-2026-01-15": cached, "gpt-4o": small, "unheard-of": small}
    wb.import_traces([record(name, model=name, usage=usage, agent="desk") for name, usage in models.items()])
    costs = wb.costs().set_index("model")
    assert costs.iloc[0][["tokens", "cached_tokens", "cost", "estimated"]].tolist() == [1_000_000, 900_000, 0.65, False]
    assert costs.loc["gpt-4o", "cost"] == pytest.approx(0.0035) and costs.loc["gpt-4o", "prices_as_of"] > "2026"
    assert costs["cost"].isna().tolist() == (costs.index == "unheard-of").tolist()
    assert wb.costs(by="agent")[["tokens", "unpriced_tokens"]].to_numpy().tolist() == [[1_002_200, 1_100]]
    section = wb.audit().section("cost")
    assert "about $0.65; the price of unheard-of is unknown" in section.text and "genai-prices" in section.html
    assert wb.costs(until="2020-01-01").empty


def test_the_demos_agent_is_sample_data_whose_second_version_is_worse(wb):
    with clock.sample_time(now := clock.now()):
        for weeks_ago in (1, 0):
            log = invented_agent.conversations(now - (weeks_ago + 1) * 600, 500, weeks_ago)
            wb.import_traces(
                ({**each, "conversation_id": f"{weeks_ago}{each['conversation_id']}"} for each in log),
                outcome="resolved",
            )
    assert set(wb.traces()["origin"]) == {"sample"}
    failed = (
        wb.conversations()
        .query("outcome != 'unknown'")
        .groupby("version")["outcome"]
        .agg(lambda v: (v == "failure").mean())
    )
    assert failed["1.5"] > 2 * failed["1.4"]
