import sys

from tests.support.chats import chat, refunded, refused
from tests.support.model_server import Say


def test_an_agent_can_ask_the_store_why_runs_failed(bench, server, tmp_path):
    recorded = bench({}, home=tmp_path / "recorded")
    mail = chat("Mail ann@example.com", "Sent.", id="mail", ok=True)
    recorded.import_traces([refused(id="old", ok=False), refunded(ok=True), mail], outcome="ok")
    arguments = ["-m", "workbench", "serve", "store", "--home", str(recorded.home)]
    wb = bench({"store": {"command": sys.executable, "args": arguments}}, server.toml)
    assert {tool.effect for tool in wb.tools} == {"read"}

    server.script(Say(calls=[("list_problems", {"since": "7d"})]), lambda asked: Say(asked.results[0]))
    answered = wb.ask("Why did refunds fail this week?", "anthropic:test")
    assert (
        "refund_order fails: order [value] is older than [value] days (1 of 3 conversations; it failed)"
        in answered.answer
    )

    problem = wb.call("get_problem", {"problem_id": recorded.problems()[0].id}).result
    assert problem["examples"][0]["conversation"] == "old"
    found = wb.call("find_conversations", {"text": "REFUND", "outcome": "failure"}).result
    assert ([row["id"] for row in found["conversations"]], found["outcomes_with_this_text"]) == (
        ["old"],
        {"failure": 1, "success": 1},
    )
    assert (
        wb.call("get_conversation", {"conversation_id": "mail"}).result["lines"][0]["user"].startswith("Mail [email#")
    )
    assert "Cannot read" in wb.call("list_problems", {"since": "whenever"}).error
    assert len(recorded.traces()) == 3
