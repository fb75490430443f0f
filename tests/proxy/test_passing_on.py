"""One proxy over HTTP, with hosts of both protocol generations."""

import json
import re
import secrets

import httpx2
import pytest
from mcp import MCPError, types

from tests.support.servers.launch import general, plain, until

POLICY = """
[policy]
deny = ["kit.crash"]
[tools."kit.send_email"]
approval = "always"
[tools."odd.echo"]
bind = { user_id = "u-7" }
"""
ODD_NAMES = ["a.b", "a_b", "查询天气", "x" * 129]


@pytest.fixture(scope="module")
def proxy(proxies, tmp_path_factory):
    catalog = tmp_path_factory.mktemp("catalog") / "tools.json"
    catalog.write_text(json.dumps([{"name": name} for name in ODD_NAMES]))
    servers = {"kit": general(), "odd": plain("--catalog", catalog), "dead": {"command": "no-such-program"}}
    return proxies(servers, POLICY).listen()


@pytest.fixture(params=["auto", "legacy"])
def connect(request, proxy):
    info = types.Implementation(name=f"host-{secrets.token_hex(4)}x", version="1")
    return lambda **options: proxy.host(mode=request.param, client_info=info, **options)


def answering(action, asked, **content):
    async def answer(context, params):
        asked.append(params.message)
        return types.ElicitResult(action=action, content=content if action == "accept" else None)

    return answer


def sent_to(host):
    return [event for event in json.loads(host.text("kit__events"))["events"] if event.startswith("sent")]


def test_tools_get_names_that_hosts_accept_and_reach_the_right_tool(connect, proxy):
    with connect() as host:
        tools = {tool.name: tool for tool in host.list_tools().tools}
        assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in tools)
        assert tools["kit__add"].annotations.read_only_hint and tools["kit__add"].output_schema
        assert "kit__crash" not in tools
        for name in [name for name in tools if name.startswith("odd")][-4:]:
            host.call_tool(name, {})
    assert proxy.wb.trace().to_frame()["tool"].tolist() == [f"odd.{name}" for name in ODD_NAMES]
    assert "dead: " in proxy.log.read_text()


def test_the_host_gets_the_real_result_and_the_store_a_redacted_one(connect, proxy):
    with connect() as host:
        assert host.text("kit__echo", text="write to ann@example.com") == "write to ann@example.com"
        assert host.call_tool("kit__add", {"a": 1, "b": 2}).structured_content == {"sum": 3}
        assert [block.type for block in host.call_tool("kit__media").content] == [
            *("text", "image", "audio", "resource_link")
        ]
    trace = proxy.wb.trace()
    assert (trace.kind, trace.origin, len(trace.steps)) == ("proxy", "live", 3)
    assert trace.request.startswith("Calls from host-")
    assert "ann@" not in str(trace.to_dict())


def test_failures_and_refusals_are_results_and_are_recorded_without_retry_or_breaker(connect, proxy):
    with connect() as host:
        for _ in range(4):
            assert "It broke." in host.text("kit__fail")
        assert host.text("kit__crash").startswith("denied")
        assert "Did you mean" in host.text("kit__ecko")
        assert host.call_tool("kit__add", {"a": 1}).is_error
    steps = proxy.wb.trace().to_frame()
    assert steps["error_kind"].tolist() == ["tool_error"] * 4 + ["denied", "unknown_tool", "invalid_arguments"]
    assert set(steps["attempts"]) == {1}


def test_a_host_cannot_override_a_bound_argument(connect, proxy):
    with connect() as host:
        host.call_tool("odd__echo", {"user_id": "someone-else"})
    assert proxy.wb.trace().steps[0].arguments == {"user_id": "u-7"}


def test_resources_templates_and_prompts(connect, proxy):
    with connect() as host:
        assert "note://readme" in [each.uri for each in host.list_resources().resources]
        assert "user://{id}/profile" in [
            each.uri_template for each in host.list_resource_templates().resource_templates
        ]
        assert "kit__greet" in [each.name for each in host.list_prompts().prompts]
        assert host.read_resource("note://readme").contents[0].text == "Read me. 请阅读。"
        assert host.read_resource("image://dot").contents[0].blob
        assert json.loads(host.read_resource("user://7/profile").contents[0].text) == {"id": "7"}
        assert host.get_prompt("kit__greet", {"name": "Ann"}).messages[0].content.text == "Say hello to Ann."
        with pytest.raises(MCPError, match="No server offers"):
            host.read_resource("nowhere://x")
    assert proxy.wb.trace().to_frame()["kind"].tolist() == ["read_resource"] * 3 + ["get_prompt", "read_resource"]


def test_progress_arrives_in_order(connect):
    seen = []

    async def on_progress(progress, total, message):
        seen.append((progress, total, message))

    with connect() as host:
        host.call_tool("kit__count", {"to": 3}, progress_callback=on_progress)
        until(lambda: len(seen) == 3)
    assert seen == [(number, 3, f"at {number}") for number in (1, 2, 3)]


@pytest.mark.parametrize("can_ask", [False, True])
def test_cancelling_reaches_the_server(connect, proxy, can_ask):
    label = "x" + secrets.token_hex(4)
    with connect(elicitation_callback=answering("decline", []) if can_ask else None) as host:
        call = host.portal.start_task_soon(host.client.call_tool, "kit__sleep", {"seconds": 600, "label": label})
        until(lambda: f"started {label}" in host.text("kit__events"))
        call.cancel()
        until(lambda: f"cancelled {label}" in host.text("kit__events"))
    assert [step.error_kind for step in proxy.wb.trace().steps if step.tool == "kit.sleep"] == ["cancelled"]


def test_a_list_change_reaches_hosts_of_both_generations(proxy):
    told = []

    async def on_message(message):
        told.append(type(message))

    with proxy.host(mode="legacy", message_handler=on_message) as old, proxy.host() as new:
        old.list_tools()
        with new.portal.wrap_async_context_manager(new.client.listen(tools_list_changed=True)) as events:
            new.text("kit__define", name="fresh", description="New.")
            assert type(new.portal.call(anext, aiter(events))).__name__ == "ToolsListChanged"
        until(lambda: types.ToolListChangedNotification in told)
        assert old.text("kit__fresh") == "fresh"


def test_a_traceparent_groups_calls_across_connections(proxy):
    trace_id = secrets.token_hex(16)
    meta = {"traceparent": f"00-{trace_id}-00f067aa0ba902b7-01"}
    for mode in ("auto", "legacy"):
        with proxy.host(mode=mode) as host:
            seen = host.call_tool("kit__inspect", {}, meta=meta).structured_content
            host.call_tool("kit__echo", {"text": "apart"}, meta={"traceparent": "nonsense"})
        assert trace_id in seen["meta"]["traceparent"]
    assert [step.tool for step in proxy.wb.trace(trace_id).steps] == ["kit.inspect"] * 2


def test_approval_is_asked_in_the_host(connect, proxy):
    asked, who = [], "x" + secrets.token_hex(4)
    with connect(elicitation_callback=answering("decline", asked)) as host:
        assert host.text("kit__send_email", to=who).startswith("rejected")
        assert f"sent {who}" not in sent_to(host)
    with connect(elicitation_callback=answering("accept", asked, reason="asked for")) as host:
        assert host.call_tool("kit__send_email", {"to": who}).structured_content == {"sent_to": who}
        decision = proxy.wb.trace().steps[-1].detail["approval"]
        assert sent_to(host).count(f"sent {who}") == 1
    assert (decision["approved"], decision["via"], decision["reason"]) == (True, "host", "asked for")
    assert len(asked) == 2 and "kit.send_email" in asked[0] and who in asked[0]


def test_a_servers_own_question_is_passed_on(connect):
    asked = []
    with connect(elicitation_callback=answering("accept", asked, name="Ann")) as host:
        assert host.text("kit__book") == "2 seats for Ann"
    assert asked == ["Who is the table for?"]


def test_an_answer_covers_only_the_call_that_was_asked_about(proxy):
    with proxy.host(elicitation_callback=answering("accept", [])) as host:

        def send(to, **more):
            session = host.client.session
            return host.portal.call(
                lambda: session.call_tool("kit__send_email", {"to": to}, allow_input_required=True, **more)
            )

        question = send("first")
        answers = dict.fromkeys(question.input_requests, types.ElicitResult(action="accept"))
        with pytest.raises(MCPError, match="no call that still waits"):
            send("second", request_state=question.request_state, input_responses=answers)
        assert not {"sent first", "sent second"} & set(sent_to(host))


@pytest.mark.parametrize(("dismissed", "approve"), [(False, True), (True, False)])
def test_a_call_that_the_host_cannot_ask_about_is_held_for_the_notebook(connect, proxy, dismissed, approve):
    who = "x" + secrets.token_hex(4)
    with connect(elicitation_callback=answering("cancel", []) if dismissed else None) as host:
        notice = host.text("kit__send_email", to=who)
        assert host.text("kit__send_email", to=who) == notice
        (waiting,) = proxy.wb.approvals().to_dict("records")
        assert waiting["arguments"] == {"to": who} and f"resume {waiting['trace_id'][:8]}" in notice

        proxy.wb.resume(waiting["trace_id"], approve=approve)

        outcome = host.call_tool("kit__send_email", {"to": who})
        assert outcome.is_error != approve
        assert (who if approve else "rejected") in outcome.content[0].text
        assert f"sent {who}" not in sent_to(host)
    assert proxy.wb.call("kit.events").result["events"].count(f"sent {who}") == approve


def test_the_weekly_audit_counts_the_proxied_calls(proxy):
    with proxy.host() as host:
        host.text("kit__fail")
    assert "kit.fail" in proxy.wb.audit()._repr_html_()


def test_a_web_page_cannot_call_a_proxy_that_has_no_token(proxy):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    with httpx2.Client(trust_env=False, timeout=120) as client:
        assert client.post(proxy.url, json=body, headers={"Origin": "http://page.example"}).status_code == 403
        assert client.post(proxy.url, json=body, headers={"Host": "page.example"}).status_code == 421
