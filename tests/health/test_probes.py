import pytest

from workbench import WorkbenchError
from workbench.health.expectations import Expect, faults_in
from workbench.health.probe_file import read_probes
from workbench.health.symptom import say

FILE = """\
# Checked against the till.
- tool: total
  arguments: {order: A}
  expect:
    total: {equals: 35.5, tolerance: 0.1}
    currency: USD
  confirmed: 2020-01-06

# This one stays as it is.
- {tool: stock, arguments: {sku: 仓}, expect: {units: {min: 1}}}
"""


@pytest.mark.parametrize(
    ("result", "field", "expect", "said"),
    [
        ({"a": 1.0}, "a", {"type": "integer"}, None),
        ({"a": True}, "a", {"type": "number"}, '"a" has the type boolean, not number'),
        ({"a": True}, "a", {"equals": 1}, "has the type boolean"),
        ({"a": 0.1 + 0.2}, "a", {"equals": 0.3}, None),
        ({"a": 10**15 + 1}, "a", {"equals": 10**15}, "is 1000000000000001"),
        ({"a": 104}, "a", {"equals": 100, "tolerance": "5%"}, None),
        ({"a": 106}, "a", {"equals": 100, "tolerance": 5}, '"a" is 106, not 100'),
        ({"a": 68}, "a", {"equals": 20}, "°C → °F"),
        ({"a": None}, "a", {"equals": None}, None),
        ({"a": "5"}, "a", {"min": 1}, "has the type string"),
        ({"a": []}, "a", {"min": 1}, '"a" is empty'),
        ({"a": []}, "a.0.b", {}, '"a" is empty'),
        ({"a": [{"b": 1}, {"b": 9}]}, "a.*.b", {"max": 5}, "is 9, outside […, 5]"),
        ({"a": [{"b": 1}, {"c": 1}]}, "a.*.b", {}, "is missing"),
        ({"a": [{"day": "2020"}]}, "$.a[0].date", {"matches": "^20"}, 'renamed to "a.0.day"'),
        ({"rows": [{"b": 1}]}, "items.0.b", {"equals": 1}, 'renamed to "rows.0.b"'),
        ({"name": "x"}, "city", {"type": "string"}, '"city" is missing'),
        ({"10.0.0.1": {"up": True}}, "10.0.0.1.up", {"equals": True}, None),
        ({"result": 5}, "$", {"equals": 5}, None),
        ("Sunny", "result", {"matches": "^Rain"}, "does not match ^Rain"),
    ],
)
def test_what_a_probe_says_of_a_result(result, field, expect, said):
    faults = [say(fault) for fault in faults_in(result, {field: Expect(**expect)}, lambda value: value)]
    assert said in faults[0] if said else faults == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tool: x", "must be a list"),
        ("- {tool: x}\n- {tool: y, expects: {}}", "probe 2: expects: unknown key"),
        ("- {tool: x, expect: {a: {type: text}}}", 'no type "text"'),
        ("- {tool: x, expect: {a: {matches: '('}}}", "not a regular expression"),
        ("- {tool: x, expect: {a: {tolerance: 1}}}", "needs a number"),
        ("- {tool: x, expect: {a: {equals: 1, tolerance: lots}}}", "must be a number"),
        ("- {tool: x, confirmed: 01/02/2026}", "confirmed"),
        ("- tool: [", "line 1"),
    ],
)
def test_a_wrong_file_is_named_with_its_cause(tmp_path, text, message):
    (path := tmp_path / "probes.yaml").write_text(text)
    with pytest.raises(WorkbenchError, match=message):
        read_probes(path)


def test_a_date_in_a_probe_is_text_in_any_encoding(tmp_path):
    text = "- tool: 天气\r\n  arguments: {day: 2026-12-21}\r\n  expect: {day: 2026-12-21}\r\n"
    for encoding in ("utf-8-sig", "utf-16"):
        (path := tmp_path / "probes.yaml").write_bytes(text.encode(encoding))
        (probe,) = read_probes(path)
        assert (probe.tool, probe.arguments["day"], probe.expect["day"].equals) == ("天气", "2026-12-21", "2026-12-21")


def test_the_share_of_probes_that_pass_sets_the_grade(shop):
    store = shop("total", "stock", "weight", "tax", "coupon")
    failing = {"total": 1, "stock": 3, "weight": 4, "tax": 0}
    names = {"total": "order", "stock": "sku", "weight": "parcel", "tax": "country"}
    probes = [
        {"tool": tool, "arguments": {names[tool]: "A"}, "expect": {"$": {"type": "array" if n < bad else "object"}}}
        for tool, bad in failing.items()
        for n in range(10)
    ]
    store.write("probes.yaml", [*probes, {"tool": "shop.totl"}, {"tool": "elsewhere"}])
    checkup = store.wb.checkup()
    frame = checkup.to_frame().set_index("tool")
    grades = {"total": "green", "stock": "yellow", "weight": "red", "tax": "green", "coupon": "unknown", "totl": "red"}
    assert frame.grade.to_dict() == {f"shop.{tool}": grade for tool, grade in grades.items()}
    assert frame.reasons["shop.stock"].startswith("7 of 10 probes passed.")
    assert frame.index[frame.queued].tolist() == ["shop.weight"]
    assert 'Did you mean "shop.total"' in frame.reasons["shop.totl"]
    assert "elsewhere" in checkup.notes[0]
    assert frame.calls.sum() == 0


def test_a_write_is_probed_only_by_a_safe_probe_also_inside_a_skill(shop):
    store = shop("send_reminder", "send_report")
    steps = [{"id": "send", "tool": "send_report", "arguments": {"to": "x"}}]
    store.write("skills/mail.yaml", {"name": "mail", "description": "Mail it.", "tools": ["send_*"], "steps": steps})
    unsafe = [{"tool": "send_report", "arguments": {"to": "a"}}, {"skill": "mail"}]
    store.write("probes.yaml", [*unsafe, {"tool": "send_reminder", "arguments": {"to": "sink"}, "safe": True}])
    checkup = store.wb.checkup()
    assert (store.calls("send_report"), store.calls("send_reminder")) == ([], [{"to": "sink"}])
    assert [checkup[name].grade for name in ("send_report", "mail", "send_reminder")] == ["unknown", "unknown", "green"]
    assert "safe: true" in checkup["send_report"].advice()


def test_a_stale_probe_takes_the_new_value_and_the_comments_stay(shop):
    store = shop("total", "stock")
    store.write("probes.yaml", FILE)
    assert store.wb.checkup()["total"].grade == "green"
    store.rot("total", scale={"total": 100}, rename={"currency": "unit"})
    assert "last confirmed: 2020-01-06" in store.wb.checkup()["total"].advice()
    (accepted,) = store.wb.accept_probe("total")
    assert accepted["expect"] == {
        "total": {"type": "number", "equals": 3550, "tolerance": 10},
        "unit": {"equals": "USD"},
    }
    assert accepted["confirmed"].year > 2020
    text = (store.home / "probes.yaml").read_text("utf-8")
    assert text.startswith("# Checked against the till.\n- tool: total")
    assert text.endswith(FILE[FILE.index("\n\n# This") :])
    assert store.wb.checkup(due=True)["total"].probe_counts == (1, 1)
    store.rot("total", fail=True)
    with pytest.raises(WorkbenchError, match="no new value to accept"):
        store.wb.accept_probe("total")
    with pytest.raises(WorkbenchError, match="not one of"):
        store.wb.accept_probe("total", 2)


def test_drafted_probes_pass_until_the_tool_rots(shop):
    store = shop("total", "reviews", "send_report", "get_customer")
    wb = store.wb
    for order in "AABCDEFG":
        wb.call("total", {"order": order})
    wb.call("reviews", {"sku": "A"})
    wb.call("send_report", {"to": "x"})
    wb.call("get_customer", {"email": "someone@example.com"})
    assert [probe["tool"] for probe in wb.draft_probes(save=True)] == ["shop.total"] * 5 + ["shop.reviews"]
    assert wb.draft_probes() == []
    assert wb.checkup().attention == []
    store.rot("total", scale={"total": 100})
    store.rot("reviews", set={"reviews": []})
    assert {card.tool for card in wb.checkup().attention} == {"shop.total", "shop.reviews"}


def test_no_secret_of_a_result_reaches_the_checkup_or_the_probes(shop):
    store = shop("total")
    store.rot("total", set={"password": "hunter2hunter2", "note": "<script>x</script>"})
    expect = {"password": {"equals": 5}, "note": "a"}
    store.write("probes.yaml", [{"tool": "total", "arguments": {"order": "A"}, "expect": expect | {"password": "b"}}])
    html = store.wb.checkup()._repr_html_()
    store.wb.accept_probe("total")
    assert "hunter2" not in html + (store.home / "probes.yaml").read_text()
    assert "&lt;script&gt;x" in html


def test_a_ruling_on_probes_or_results_settles_the_shape_of_real_results_too(shop):
    store = shop("total", "stock")
    steps = [{"id": "a", "tool": "stock", "arguments": {"sku": "A"}}]
    skill = {"name": "count", "description": "Take stock.", "tools": ["stock"], "steps": steps}
    store.write("skills/count.yaml", skill | {"result": "{{ steps.a }}"})
    store.write("probes.yaml", [{"tool": "total", "arguments": {"order": "A"}, "expect": {"total": 35.5}}])
    for renames in ({}, {"total": "sum", "units": "left"}):
        store.rot("total", rename=renames)
        store.rot("stock", rename=renames)
        for _ in range(4):
            store.wb.call("total", {"order": "A"})
            store.wb.run("count")
    assert all("results_renamed" in card.causes for card in store.wb.checkup().cards)
    store.wb.accept_probe("total")
    store.wb.accept_change("stock")
    store.wb.accept_change("count")
    assert store.wb.checkup(due=True).attention == []


def test_a_tool_that_never_worked_is_not_green_and_a_bad_cases_file_is_a_note(shop):
    store = shop("total")
    store.rot("total", fail=True)
    store.wb.call("total", {"order": "A"})
    store.write("cases.jsonl", "{not json")
    checkup = store.wb.checkup()
    assert (checkup["total"].grade, "cases.jsonl" in checkup.notes[0]) == ("yellow", True)
    assert 'Did you mean "shop.total"' in store.wb.checkup(cases=[{"request": "Sum it", "expected": "totl"}]).notes[0]
