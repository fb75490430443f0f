import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.agent.shortlist import shortlist
from workbench.config.agent import AgentSettings
from workbench.config.routing import RoutingSettings
from workbench.core.catalog import Tool
from workbench.evals.catalog_files import read_catalog
from workbench.routing import router
from workbench.routing.model_files import ENGLISH_MODEL, find_model
from workbench.routing.request_parts import split_request
from workbench.routing.router import Router
from workbench.routing.vector_cache import VectorCache

ENGLISH = read_catalog(
    {
        "get_weather": "The weather forecast for a city.",
        "send_email": "Send an e-mail message to someone.",
        "convert_currency": "Convert an amount of money between currencies.",
        "book_flight": "Book a seat on a flight between two airports.",
        "find_recipe": "Find a cooking recipe by its ingredients.",
        "play_music": "Play a song, an album or a playlist.",
    }
)
CHINESE = read_catalog({"a": "查询城市的天气预报", "b": "给联系人发送电子邮件", "c": "按汇率换算货币金额"})
both = pytest.mark.parametrize("method", ["lexical", "hybrid"])


def selected(request, tools=ENGLISH, method="hybrid", **options):
    return Router(tools, method, **options).route([request])[0].selected


def test_hybrid_finds_a_tool_that_shares_no_word_with_the_request():
    request = "Will it rain in Oslo tomorrow?"
    assert (selected(request), selected(request, method="lexical")) == (["get_weather"], [])


@both
def test_chinese_needs_no_extra(method, monkeypatch):
    monkeypatch.setattr(router, "has_multilingual_extra", lambda: False)
    assert selected("明天上海天气怎么样", CHINESE, method) == ["a"]
    requests = ["把汇率发邮件给我", "查询联系人"]
    assert Router(CHINESE, method).route(requests) == Router(CHINESE, "lexical").route(requests)


def test_of_two_like_tools_it_prefers_the_one_whose_server_suits_the_request():
    listed = {
        "kitchen": {"get_recipe": "Get a cooking recipe.", "list_ingredients": "List a dish's ingredients."},
        "cinema": {"get_showtimes": "Get the showtimes of a film.", "list_actors": "List a movie's cast."},
    }
    tools = [
        Tool(server, name, description)
        for server, own in listed.items()
        for name, description in (own | {"search": "Search by keyword."}).items()
    ]
    routes = Router(tools).route(["Search for pasta and soup", "Search for thrillers and comedies"])
    firsts = [next(name for name in route.ranking if name.endswith("search")) for route in routes]
    assert firsts == ["kitchen.search", "cinema.search"]


def test_a_shortlist_spends_its_tokens_on_the_tools_that_are_worth_most():
    scored = [(Tool("s", f"t{n}", "word " * (300 if n in (0, 3) else 20)), -n / 10) for n in range(40)]

    def names(**settings):
        return [tool.bare_name for tool in shortlist(scored, AgentSettings(**settings))]

    assert names(tool_tokens=1_000)[:5] == ["t0", "t1", "t2", "t4", "t5"]
    assert (len(names()), len(names(max_tools=15)), len(names(tool_tokens=1))) == (30, 13, 3)
    scored[0] = (scored[0][0], 9)
    assert len(names()) == 13


def test_the_multilingual_extra_takes_chinese_requests_to_english_tools():
    requests = ["明天上海会下雨吗", "帮我订一张去北京的机票", "放一首歌"]
    assert [selected(request) for request in requests] == [["get_weather"], ["book_flight"], ["play_music"]]


@both
def test_a_request_of_many_parts_gets_a_call_for_each(method):
    request = "Get the weather forecast for Oslo, and then send an e-mail message to the team"
    assert selected(request, method=method) == ["get_weather", "send_email"]


@pytest.mark.parametrize(
    ("request_", "parts"),
    [
        ("查一下天气，然后发邮件给小组", 2),
        ("Find salt and pepper recipes", 1),
        ('Send "eat, then play a song" to Bo', 1),
    ],
)
def test_splitting(request_, parts):
    assert len(split_request(request_)) == parts


@both
def test_it_abstains(method):
    request = "Explain the second law of thermodynamics"
    assert selected(request, method=method) == []
    assert len(selected(request, method=method, settings=RoutingSettings(min_confidence=0))) == 1


@both
def test_it_learns_from_examples_also_of_no_tool(method):
    examples = [("Ping the finance desk", ["send_email"]), ("I hate the weather in this city", [])]
    assert selected("Please ping the finance desk now", method=method, examples=examples) == ["send_email"]
    assert selected("I really hate the weather in my city", method=method) == ["get_weather"]
    assert selected("I really hate the weather in my city", method=method, examples=examples) == []


def test_what_a_tool_is_not_for_does_not_attract_it():
    tools = read_catalog({"tickets": "Search tickets. Not for meeting minutes.", "documents": "Search notes, minutes."})
    assert selected("Search the meeting minutes", tools, "lexical") == ["documents"]


def test_an_evaluation_never_learns_from_its_own_cases(bench):
    cases = [{"request": "Ping the finance desk", "expected": "send_email"}]
    run = bench({}).evaluate(cases, ENGLISH, examples=[cases[0] | {"request": "ping the finance desk!"}])
    assert run.metrics["accuracy"] == 0 and "also cases" in run.notes[0]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.text("ab ,.?\"'/@ \0\ud800é", max_size=30) | st.just("play it, then book it " * 400), max_size=9))
def test_a_route_depends_on_its_request_alone(requests):
    hybrid = Router(ENGLISH)
    for request, route in zip(requests, hybrid.route(requests), strict=True):
        assert route == hybrid.route([request])[0]
        assert sorted(route.ranking) == sorted(ENGLISH.names) and 0 <= route.confidence <= 1


def test_the_model_may_be_a_folder(tmp_path):
    files = find_model(ENGLISH_MODEL)
    (tmp_path / "model.onnx").symlink_to(files.onnx)
    (tmp_path / "tokenizer.json").symlink_to(files.tokenizer)
    assert selected("Will it rain?", settings=RoutingSettings(model=str(tmp_path))) == ["get_weather"]


def test_without_its_model_an_evaluation_fails_and_the_agent_says_so(bench, tmp_path):
    wb = bench({}, '[routing]\nmodel = "./absent"\n')
    cases = [{"request": "Play a song", "expected": "play_music"}]
    with pytest.raises(WorkbenchError, match=r'does not exist\. Use the selector "lexical"'):
        wb.evaluate(cases, ENGLISH, selector="hybrid")
    planned = wb.evaluate(cases, ENGLISH, model="local")
    assert planned.metrics["accuracy"] == 1 and "by their words alone" in planned.notes[-1]


def test_offline_it_says_how_to_use_lexical(tmp_path):
    (tmp_path / "cases.csv").write_text("request,expected\nPlay a song,play\n")
    (tmp_path / "tools.json").write_text('{"play": "Play a song."}')
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    command = [sys.executable, "-m", "workbench", "eval", "cases.csv", "--tools", "tools.json", "--selector", "hybrid"]
    done = subprocess.run(command, cwd=tmp_path, env=offline, capture_output=True, text=True)
    assert done.returncode == 1 and 'Use the selector "lexical"' in done.stderr and "Traceback" not in done.stderr


def test_vectors_are_kept_by_content_and_survive_a_torn_write(tmp_path):
    computed = []

    def vectors(*texts):
        def compute(new):
            computed.extend(new)
            return [np.full(2, len(text), np.float32) for text in new]

        return VectorCache("model", 2).get(texts, compute, tmp_path)[:, 0].tolist()

    assert vectors("a", "bb", "a") == [1, 2, 1]
    with (tmp_path / "model.vectors").open("ab") as file:
        file.write(b"torn")
    assert vectors("bb", "ccc") == [2, 3] and vectors("ccc", "a") == [3, 1]
    assert computed == ["a", "bb", "ccc"]


def test_a_hub_that_cannot_be_reached_is_tried_once(tmp_path):
    code = "from workbench.routing.router import Router; print(Router([], fallback=True).notice)"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}
        ran = subprocess.run([sys.executable, "-c", code], env=hub, capture_output=True, text=True, check=True)
    assert "could not be downloaded" in ran.stdout and ran.stderr == ""
