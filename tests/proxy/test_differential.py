"""The same requests directly and through the proxy. What ``comparable`` sets aside is listed in docs/proxy.md."""

import json
import os
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.proxy.raw_host import RESERVED, HttpHost, RawHost, StdioHost
from tests.support.json_values import INTEGERS, TEXTS, VALUES
from tests.support.servers.launch import mirror, until
from tests.support.servers.mirror import LEVELS

SERVERS = {"old": mirror(), "new": mirror("--modern")}
GENERATED = settings(
    max_examples=int(os.environ.get("EXAMPLES", "20")),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

OBJECTS = st.dictionaries(TEXTS, VALUES, max_size=3)
NOT_NULL = VALUES.filter(lambda value: value is not None)
METAS = st.dictionaries(TEXTS.map("acme/".__add__), NOT_NULL, min_size=1, max_size=2)


def shaped(required, **optional):
    fixed = {key: value if isinstance(value, st.SearchStrategy) else st.just(value) for key, value in required.items()}
    return st.fixed_dictionaries(fixed, optional=optional)


PAGES = shaped({"uri": "mirror://page", "text": TEXTS}, mimeType=st.just("text/plain"), _meta=METAS)
BLOCKS = st.one_of(
    shaped({"type": "text", "text": TEXTS}, annotations=st.just({"audience": ["user"], "priority": 0.5}), _meta=METAS),
    shaped({"type": st.sampled_from(["image", "audio"]), "data": "AAEC", "mimeType": "x/y"}),
    shaped({"type": "resource_link", "uri": "mirror://page", "name": TEXTS}, title=TEXTS, size=st.integers(0, 2**70)),
    shaped({"type": "resource", "resource": PAGES}),
)
RESULTS = {
    "tools/call": shaped(
        {"content": st.lists(BLOCKS, max_size=3)}, structuredContent=OBJECTS, isError=st.booleans(), _meta=METAS
    ),
    "resources/read": shaped({"contents": st.lists(PAGES, max_size=2)}, _meta=METAS),
    "prompts/get": shaped(
        {"messages": st.lists(shaped({"role": "user", "content": BLOCKS}), max_size=2)}, description=TEXTS, _meta=METAS
    ),
}
ERRORS = shaped(
    {"code": st.sampled_from([-32603, -32601, -32042, -32001, -32000, 7, 429]), "message": TEXTS}, data=NOT_NULL
)
LOGS = st.lists(shaped({"level": st.sampled_from(LEVELS), "data": NOT_NULL}, logger=TEXTS), max_size=3)
SAID = shaped({"type": "text", "text": TEXTS})
FORM = {"type": "object", "properties": {"n": {"type": "integer", "default": 3}, "t": {"type": "string"}}}
#: A server's request, and the host's answer.
QUESTIONS = st.one_of(
    st.tuples(
        shaped(
            {
                "method": "sampling/createMessage",
                "params": shaped(
                    {
                        "messages": st.lists(shaped({"role": "user", "content": SAID}), min_size=1, max_size=2),
                        "maxTokens": 9,
                    },
                    systemPrompt=TEXTS,
                ),
            }
        ),
        shaped({"role": "assistant", "content": SAID, "model": TEXTS}, stopReason=TEXTS),
    ),
    st.tuples(
        shaped(
            {
                "method": "elicitation/create",
                "params": shaped({"mode": "form", "message": TEXTS, "requestedSchema": FORM}),
            }
        ),
        shaped({"action": "accept", "content": shaped({}, n=INTEGERS, t=TEXTS)})
        | shaped({"action": st.sampled_from(["decline", "cancel"])}),
    ),
    st.just(({"method": "roots/list"}, None)),
)


@dataclass
class Pair:
    direct: RawHost
    proxied: RawHost
    server: str

    def both(self, method, params, answer=None):
        """What each host got and heard."""
        self.direct.answer = self.proxied.answer = answer
        renamed = params | {"name": f"{self.server}__{params['name']}"} if "name" in params else params
        return [
            comparable(host.request(method, sent), host.heard, params)
            for host, sent in ((self.direct, params), (self.proxied, renamed))
        ]


def comparable(outcome, heard, sent):
    if result := outcome.get("result"):
        for key in ("resultType", "ttlMs", "cacheScope"):
            result.pop(key, None)
        if result.get("isError") is False:
            del result["isError"]
        meta = result.setdefault("_meta", {})
        meta.pop(RESERVED + "serverInfo", None)
        saw = meta.get("mirror/saw", {})
        for key in {"workbench/trace_id", "traceparent"} - set(sent.get("_meta", ())):
            saw.get("meta", {}).pop(key, None)
        saw.pop("capabilities", None)  # Tested apart.
    # As text, since 1 == 1.0 == True.
    return json.dumps([outcome, heard], sort_keys=True)


def command(entry):
    return [entry["command"], *entry["args"]]


@pytest.fixture(scope="module")
def hosts(proxies):
    """``hosts(way, generation)`` is connected once."""
    with ExitStack() as opened:

        @cache
        def host(way, generation):
            modern = generation == "new"
            if way == "direct":
                return opened.enter_context(closing(StdioHost(command(SERVERS[generation]), modern)))
            # A resource goes to the first server that lists it, which is to be of the host's generation.
            proxy = proxies(dict(sorted(SERVERS.items(), reverse=not modern)))
            made = StdioHost(proxy.command, modern) if way == "stdio" else HttpHost(proxy.listen_here().url, modern)
            assert "result" in opened.enter_context(closing(made)).request("tools/list")
            return made

        yield host


@pytest.fixture(params=["stdio old", "stdio new", "http old", "http new"])
def proxied(request, hosts):
    return hosts(*request.param.split())


@pytest.fixture(params=SERVERS)
def pair(request, proxied, hosts):
    return Pair(hosts("direct", request.param), proxied, request.param)


@GENERATED
@given(st.data())
def test_generated_requests_and_replies_are_the_same(pair, data):
    same_generation = pair.direct.modern == pair.proxied.modern
    method = data.draw(st.sampled_from([each for each in RESULTS if same_generation or each != "resources/read"]))
    told = data.draw(shaped({"result": RESULTS[method]}, logs=LOGS) | shaped({"error": ERRORS}, logs=LOGS))
    question, answer = data.draw(st.just((None, None)) | QUESTIONS)
    params = data.draw(
        {
            "tools/call": shaped({"name": "reflect", "arguments": OBJECTS}),
            "resources/read": shaped({"uri": "mirror://page"}),
            "prompts/get": shaped({"name": "brief", "arguments": st.dictionaries(TEXTS, TEXTS, max_size=2)}),
        }[method]
    )
    traced = shaped({}, traceparent=st.just(f"00-{'ab' * 16}-{'cd' * 8}-01"))
    params["_meta"] = (
        data.draw(METAS) | data.draw(traced) | {"mirror/do": told | ({"ask": question} if question else {})}
    )
    level = data.draw(st.sampled_from(LEVELS))
    for host in (pair.direct, pair.proxied):
        host.set_level(level)
    direct, through = pair.both(method, params, answer)
    assert through == direct


def test_listings_are_the_servers_own_but_for_their_names(pair):
    pages = [pair.direct.request("tools/list", cursor)["result"]["tools"] for cursor in ({}, {"cursor": ""})]
    expected = [tool | {"name": f"{pair.server}__{tool['name']}"} for page in pages for tool in page]
    if pair.direct.modern and not pair.proxied.modern:
        assert expected[-1].pop("outputSchema")["type"] == "array"
    listed = pair.proxied.request("tools/list")["result"]["tools"]
    assert [tool for tool in listed if tool["name"].startswith(pair.server)] == expected
    assert {"name": f"{pair.server}__brief", "title": "A brief"} in pair.proxied.request("prompts/list")["result"][
        "prompts"
    ]


@pytest.mark.parametrize("word", ["北京", "not one word"])
def test_a_result_is_passed_on_whether_or_not_it_fits_its_schema(pair, word):
    told = {"result": {"content": [], "structuredContent": {"word": word}}}
    direct, through = pair.both("tools/call", {"name": "word", "arguments": {"word": "é", "do": told}})
    assert through == direct


def test_a_list_as_a_result_reaches_an_older_host_as_text(proxied):
    told = {"result": {"content": [], "structuredContent": [1, 2**70]}}
    result = proxied.request("tools/call", {"name": "new__numbers", "arguments": {"do": told}})["result"]
    assert (result["structuredContent"] if proxied.modern else json.loads(result["content"][0]["text"])) == [1, 2**70]


def test_completion(pair):
    def values(host, name):
        asked = {"ref": {"type": "ref/prompt", "name": name}, "argument": {"name": "a", "value": "北\ud83d"}}
        return host.request("completion/complete", asked)["result"]["completion"]

    assert values(pair.proxied, f"{pair.server}__brief") == values(pair.direct, "brief")


def saw(host, tool, **told):
    return host.request("tools/call", {"name": tool, "arguments": {"do": told}})["result"]["_meta"]["mirror/saw"]


def test_a_server_is_told_what_the_host_can_do(pair):
    shared = isinstance(pair.proxied, HttpHost) and pair.server == "old"
    expected = {"elicitation": {"form": {}}} if shared else pair.proxied.capabilities
    assert saw(pair.proxied, f"{pair.server}__reflect")["capabilities"] == expected


def test_over_http_an_older_server_is_told_what_is_declared_and_may_ask_for_it(proxies):
    proxy = proxies({"s": mirror()}, '[proxy]\ndeclare = ["sampling"]').listen_here()
    sampling = {"method": "sampling/createMessage", "params": {"messages": [], "maxTokens": 1}}
    with closing(HttpHost(proxy.url, False)) as able, closing(HttpHost(proxy.url, False, {})) as unable:
        able.answer = {"role": "assistant", "content": {"type": "text", "text": "Yes"}, "model": "own"}
        answered, refused = (saw(host, "s__reflect", ask=sampling) for host in (able, unable))
    assert answered["capabilities"] == {"elicitation": {"form": {}}, "sampling": {}}
    assert answered["answer"] == able.answer and refused["answer"]["code"] == -32601


def test_one_host_gets_one_servers_instructions_and_is_asked_for_its_roots(proxies):
    with closing(StdioHost(proxies({"s": mirror()}).command, False, {"roots": {"listChanged": True}})) as host:
        assert host.greeting["instructions"] == "Look before you write."
        until(lambda: saw(host, "s__reflect", roots=True)["roots"] == host.roots)
        host.roots = {"roots": [{"uri": "file:///second", "name": "Second"}]}
        host.notify("notifications/roots/list_changed")
        until(lambda: saw(host, "s__reflect", roots=True)["roots"] == host.roots)
        sampling = {"method": "sampling/createMessage", "params": {"messages": [], "maxTokens": 1}}
        refused = saw(host, "s__reflect", ask=sampling)
        assert refused["capabilities"] == host.capabilities
        assert refused["answer"] == {"code": -32601, "message": "The host does not support sampling."}


def test_the_instructions_of_several_servers_are_each_headed(proxied):
    # Under load the servers may have started after the newer protocol's short wait.
    again = proxied.request("server/discover")["result"] if proxied.modern else proxied.greeting
    assert "# new (its tools are named new__*)\n\nLook before you write." in again["instructions"]
