import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from tests.support.model_rules import check_anthropic, check_openai
from workbench.core.catalog import Tool
from workbench.models.schemas import acceptable_schema
from workbench.models.tokens import estimate_tokens
from workbench.models.toolset import Toolset

quick = settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


def accepted(tools):
    toolset = Toolset(tools)
    body = {"model": "m", "max_tokens": 1, "messages": [{"role": "user", "content": "x"}]}
    check_anthropic(body | {"tools": [{"name": d.name, "input_schema": d.schema} for d in toolset.definitions]})
    check_openai(
        body | {"tools": [{"function": {"name": d.name, "parameters": d.schema}} for d in toolset.definitions]}
    )
    return toolset


@quick
@given(st.lists(st.tuples(st.text("a _", max_size=3), st.text("a._查询", min_size=1, max_size=70)), min_size=1))
def test_any_names_become_distinct_valid_and_reversible(names):
    tools = list({tool.name: tool for tool in (Tool(*pair) for pair in names)}.values())
    toolset = accepted(tools)
    assert [toolset.restore(d.name, {})[0] for d in toolset.definitions] == [tool.name for tool in tools]
    assert Toolset(tools[:-1]).definitions == toolset.definitions[:-1]


KEYWORDS = st.sampled_from(
    [
        "type",
        "properties",
        "items",
        "anyOf",
        "allOf",
        "oneOf",
        "required",
        "enum",
        "$ref",
        "minimum",
        "description",
        "名",
        "$defs",
        "not",
        "dependencies",
    ]
)
LEAVES = st.sampled_from([None, True, 1, "dict", "array", "string", "#", "#/$defs/名", "http://example.com/s"])
JUNK = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS, inner, max_size=4))


@quick
@given(st.dictionaries(KEYWORDS, JUNK))
def test_any_schema_is_accepted(schema):
    assert accepted([Tool("s", "t", "", schema)]).definitions[0].schema["type"] == "object"


def test_a_top_level_choice_keeps_every_branch_usable():
    def branch(kind, key):
        return {"properties": {"by": {"const": kind}, key: {"type": "string"}}, "required": ["by", key]}

    schema = acceptable_schema(
        {"anyOf": [{"$ref": "#/$defs/Id"}, branch("mail", "email")], "$defs": {"Id": branch("id", "id")}}
    )
    check = Draft202012Validator(schema)
    assert check.is_valid({"by": "id", "id": "1"}) and check.is_valid({"by": "mail", "email": "a@example.com"})
    assert not check.is_valid({"id": "1"})
    assert "by, id; by, email" in schema["description"]


def test_older_drafts_are_repaired_and_properties_named_like_keywords_stay():
    properties = {"title": {"type": "float", "exclusiveMinimum": True, "required": True}, "type": {"type": "any"}}
    assert acceptable_schema({"type": "dict", "title": "Args", "properties": properties}) == {
        "type": "object",
        "properties": {"title": {"type": "number"}, "type": {}},
    }


def test_argument_names_are_made_safe_and_restored():
    keys = ["filter[id]", "filter_id_", "城市", "日期"]
    toolset = accepted([Tool("s", "t", "", {"properties": {key: {} for key in keys}, "required": keys})])
    schema = toolset.definitions[0].schema
    assert schema["required"] == list(schema["properties"])
    assert list(toolset.restore("s__t", dict.fromkeys(schema["properties"]))[1]) == keys
    assert "城市" in str(schema)


@pytest.mark.parametrize(("text", "tokens"), [("", 0), ("a" * 35, 10), ("查询天气", 4)])
def test_chinese_counts_for_more_tokens(text, tokens):
    assert estimate_tokens(text) == tokens
