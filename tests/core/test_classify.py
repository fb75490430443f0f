import json

import pytest
from mcp import types

from workbench.core.classify import SettledError, failure_in, fault_of
from workbench.core.errors import FAULTS, ErrorKind
from workbench.core.unwrap import unwrapped


def kind(result):
    reply = unwrapped(result)
    failure = failure_in(reply, reply.value)
    return failure and failure.kind


def result_of(text, failed=False):
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("Error: the voucher has expired", "tool_error"),
        ("Database error: no such table", "tool_error"),
        ("KeyError: 'city'", "tool_error"),
        ("Failed to reach the warehouse.", "tool_error"),
        ("Upload failed: the disk is full", "tool_error"),
        ("Traceback (most recent call last):\n" + "  File x\n" * 300, "tool_error"),
        ("错误：库存不足", "tool_error"),
        ("查询失败，请稍后再试", "tool_error"),
        ({"error": "No deck is open"}, "tool_error"),
        ({"success": False, "message": "Sold out"}, "tool_error"),
        ({"errcode": 40001, "errmsg": "invalid credential"}, "tool_error"),
        ("The request timed out.", "timeout"),
        ("请求超时", "timeout"),
        ("参数错误：缺少城市", "invalid_arguments"),
        ("Error: No such tool available: fly", "unknown_tool"),
        ("Error: Access denied - path outside allowed directories", "refused"),
        ("The user declined this call.", "rejected"),
        ("用户拒绝了此操作", "rejected"),
        ("denied: The [policy] in workbench.toml does not allow a.b.", "denied"),
    ],
)
def test_a_short_result_that_reads_as_an_error_is_one(result, expected):
    assert kind(result) == expected


@pytest.mark.parametrize(
    "result",
    [
        "Error: this opens a long log.\n" + "All is well.\n" * 200,
        "Error handling in Go",
        "No errors found.",
        "Standard error: 0.03",
        "12 passed, 0 failed",
        "Tests failed: 0",
        "The page says: Error 404",
        "错误处理指南",
        "未发现异常。",
        "失败：0 个",
        "",
        {"found": False},
        {"error": None, "rows": []},
        {"error": 0.02},
        {"id": 7, "status": "failed", "error": "The nightly job ran out of memory"},
    ],
)
def test_one_that_only_speaks_of_errors_is_not(result):
    assert kind(result) is None


@pytest.mark.parametrize("failed", [False, True])
@pytest.mark.parametrize(
    "logged",
    [
        str,
        repr,
        lambda result: result.model_dump(by_alias=True),
        lambda result: result.model_dump_json(by_alias=True),
        lambda result: str(result.model_dump()),
        lambda result: str(result_of(result.model_dump_json(by_alias=True, indent=2))),
    ],
)
def test_a_result_comes_out_of_its_wrappers(logged, failed):
    said = 'It\'s "sold" isError=True\n已售完 \\'
    reply = unwrapped(logged(result_of(said, failed)))
    assert (reply.value, reply.is_error) == (said, failed)


def test_a_printed_result_that_was_cut_short_gives_its_start():
    said = json.dumps([{"name": "It's 门"}] * 40, indent=1)
    printed = str(result_of(result_of(said).model_dump_json(by_alias=True, indent=2)))
    for end in range(400, 460):
        assert said.startswith(text := unwrapped(printed[:end]).text) and len(text) > 50, printed[:end]


def test_only_a_failure_that_the_tool_marks_may_be_tried_again():
    failures = [failure_in(reply, reply.value) for reply in map(unwrapped, ("Error: x", str(result_of("x", True))))]
    assert [isinstance(each, SettledError) for each in failures] == [True, False]


def test_every_kind_says_whose_fault_it_is():
    assert set(FAULTS) == set(ErrorKind.__args__)


@pytest.mark.parametrize(
    ("message", "fault"),
    [
        ("Error: the voucher has expired", "caller"),
        ("Error: order 7 has already been shipped", "caller"),
        ("quantity must be an integer", "caller"),
        ("错误：库存不足", "caller"),
        ("Error: not enough memory", "tool"),
        ("insufficient_quota: your API credits are not enough", "tool"),
        ("ValueError: not enough values to unpack", "tool"),
        ("Error: the connection is already closed", "tool"),
        ("错误：磁盘空间不足", "tool"),
    ],
)
def test_an_error_that_states_a_rule_is_the_callers_fault(message, fault):
    assert fault_of("tool_error", message) == fault
