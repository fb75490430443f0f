import json

import pytest

from tests.support.servers.launch import plain, until
from workbench.config.servers import load_servers
from workbench.core.errors import CallError, UsageError


def test_every_page_is_listed(connect):
    pool = connect({"s": plain("--tools", 25, "--page", 2)}).pool
    assert [tool.name for tool in pool.tools()][-25:] == [f"s.tool_{number}" for number in range(25)]
    assert [entry["uri"] for entry in pool.resources()] == [f"plain://{number}" for number in range(5)]
    assert len(pool.templates()) == 5
    assert pool.prompts()[4] == {"name": "p4", "server": "s"}


def test_endless_pages_are_refused(connect):
    state = connect({"s": plain("--endless")}).state("s")
    assert state.state == "failed"
    assert "more than 1,000 pages" in state.error


def test_a_broken_list_of_prompts_leaves_the_tools(connect):
    pooled = connect({"s": plain("--broken-prompts")})
    assert pooled.call("s.echo", {"text": "hi"}).text == "hi"
    assert "Could not list all prompts" in pooled.pool.logs("s")


def test_one_malformed_tool_leaves_the_others(connect, tmp_path):
    catalog = tmp_path / "catalog.json"
    odd = [
        {"name": "either", "inputSchema": {"anyOf": [{"type": "object"}]}},
        {"name": "no_schema", "inputSchema": None},
        {"name": 7},
        {"name": "查询订单"},
    ]
    catalog.write_text(json.dumps(odd))
    pooled = connect({"s": plain("--catalog", catalog)})
    assert [tool.bare_name for tool in pooled.pool.tools()][-3:] == ["either", "no_schema", "查询订单"]
    assert pooled.pool.tools()[-3].input_schema["anyOf"] == [{"type": "object"}]
    assert pooled.call("s.either", {"a": 1}).value == {"tool": "either", "arguments": {"a": 1}}
    assert "Left out a tool" in pooled.pool.logs("s")


def test_a_change_on_the_older_protocol_is_followed(connect, tmp_path):
    catalog = tmp_path / "catalog.json"
    catalog.write_text("[]")
    pooled = connect({"s": plain("--catalog", catalog)})
    version = pooled.pool.version
    pooled.loop.run(pooled.pool.refresh)
    assert pooled.pool.version == version
    catalog.write_text('[{"name": "fresh"}]')
    pooled.call("s.announce")
    assert until(lambda: "s.fresh" in pooled.descriptions())


def test_a_uri_finds_its_server(connect, http):
    pool = connect({"plain": plain(), "general": {"url": http.url}}).pool
    uris = ["plain://3", "plain://3/anything", "user://u-1042/profile", "note://unlisted"]
    assert [pool.server_for(uri) for uri in uris] == ["plain", "plain", "general", "general"]
    with pytest.raises(CallError, match='Did you mean "note://readme"'):
        pool.server_for("notes://readme")
    with pytest.raises(CallError, match='more than one server: "a" and "b"'):
        connect({"a": plain(), "b": plain()}).pool.server_for("plain://3")


def test_servers_are_added_replaced_and_removed(connect, tmp_path):
    pooled = connect({"first": plain()})
    for tools in (1, 2):
        pooled.loop.run(
            pooled.pool.add, "second", load_servers({"second": plain("--tools", tools)}, tmp_path)["second"]
        )
    assert pooled.state("second").tools == pooled.state("first").tools + 2
    version = pooled.pool.version
    pooled.loop.run(pooled.pool.remove, "first")
    assert {tool.server for tool in pooled.pool.tools()} == {"second"}
    assert pooled.pool.version > version
    with pytest.raises(UsageError, match='Did you mean "second"'):
        pooled.pool.logs("secnod")
