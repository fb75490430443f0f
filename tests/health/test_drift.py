import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.stores import BOTH
from workbench.health.contracts import changes
from workbench.health.symptom import say

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def schema(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def referring(kind):
    node = schema(value=kind, next={"$ref": "#/$defs/node"})
    return schema(a={"$ref": "#/$defs/node"}) | {"$defs": {"node": node}}


@pytest.mark.parametrize(
    ("old", "new", "as_input", "as_output"),
    [
        (schema(a=TEXT), schema(a=TEXT, b=TEXT), False, False),
        (schema(a=TEXT), schema("b", a=TEXT, b=TEXT), True, False),
        (schema(a=TEXT, b=TEXT), schema(a=TEXT), True, True),
        (schema(a=TEXT), schema("a", a=TEXT), True, False),
        (schema("a", a=TEXT), schema(a=TEXT), False, True),
        (schema(a=TEXT), schema(a=NUMBER), True, True),
        (schema(a={"type": "integer"}), schema(a=NUMBER), False, True),
        (schema(a=TEXT), schema(a={"anyOf": [TEXT, {"type": "null"}]}), False, True),
        (schema(a={"enum": [1, 2]}), schema(a={"enum": [1]}), True, False),
        (schema(a={"const": 1}), schema(a={"enum": [1, 2]}), False, True),
        (schema(a=NUMBER), schema(a=NUMBER | {"maximum": 9}), True, False),
        (schema(a=NUMBER | {"minimum": 5}), schema(a=NUMBER | {"minimum": 1}), False, True),
        (schema(a=NUMBER | {"default": 5}), schema(a=NUMBER | {"default": 1}), True, False),
        (schema(a=TEXT), schema(a=TEXT | {"description": "A name."}), False, False),
        (schema(a={"items": schema(b=TEXT)}), schema(a={"items": schema(c=TEXT)}), True, True),
        (schema(), schema() | {"additionalProperties": False}, True, False),
        (referring(TEXT), referring(NUMBER), True, True),
    ],
)
def test_each_change_is_classed_for_an_input_and_for_an_output(old, new, as_input, as_output):
    for key, breaking in (("inputSchema", as_input), ("outputSchema", as_output)):
        found = changes({"name": "t", key: old}, {"name": "t", key: new})
        assert found[0].breaking == breaking
        assert all(say(change.what, "zh") != say(change.what) for change in found)


def test_another_spelling_of_one_schema_is_no_change():
    inline = schema("ab", a={"type": ["string", "null"]}, b=schema(c=TEXT))
    spelled = schema("ba", a={"anyOf": [{"type": "null"}, TEXT], "title": "A"}, b={"$ref": "#/$defs/B"})
    spelled["$defs"] = {"B": schema(c=TEXT)}
    assert changes({"name": "t", "inputSchema": inline}, {"name": "t", "inputSchema": spelled}) == []


def test_the_gate_fails_on_a_breaking_change_until_it_is_reviewed(shop, cli):
    store = shop("total", "stock")

    def check(*words):
        # As in CI, where only committed files are at hand.
        shutil.rmtree(store.home / ".workbench", ignore_errors=True)
        return cli("tools", "--check", *words, "--home", store.home)

    assert "recorded" in check().output
    store.rot("total", definition={"description": "Sum an order."})
    assert (check().exit_code, json.loads(check("--json").stdout)["changes"][0]["breaking"]) == (0, False)
    store.remove("stock")
    failed = check()
    assert (failed.exit_code, "BREAKING    shop.stock: the tool was removed" in failed.output) == (1, True)
    assert check("--accept", "--note", "moved to the depot").exit_code == 0
    assert json.loads((store.home / "tools.lock.json").read_text())["reviews"][0]["note"] == "moved to the depot"
    assert check().output == "No breaking change.\n"
    store.set(down=True)
    assert [check().exit_code, check("--accept").exit_code] == [1, 1]
    store.write("tools.lock.json", "<<<<<<< HEAD")
    assert check().exit_code == 2


@BOTH
def test_a_breaking_change_stays_red_until_it_is_undone_or_accepted(shop):
    store = shop("total", "stock", "tax")
    store.wb.call("total", {"order": "A"})
    renamed = {"inputSchema": schema(["id"], id=TEXT)}
    store.rot("total", definition=renamed)
    store.rot("stock", definition=renamed)
    store.remove("tax")
    wb = store.restart()
    for _ in range(2):
        assert wb.checkup().counts["red"] == 3
    store.rot("stock")
    wb.accept_change("total", "callers are updated")
    wb.accept_change("tax")
    assert wb.checkup().to_frame().grade.tolist() == ["unknown", "green"]


def test_a_server_that_is_down_is_the_cause_and_no_tool_counts_as_removed(shop):
    store = shop("total")
    store.wb.checkup()
    store.set(down=True)
    card = store.restart().checkup()["total"]
    assert (card.grade, card.causes) == ("red", ["server_down"])
    assert "set SHOP_URL first" in card.reasons()


class Status(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(int(self.path[1:4]))
        self.end_headers()

    def log_message(self, *_):
        pass


def test_dependencies_mark_their_tools(shop):
    with HTTPServer(("127.0.0.1", 0), Status) as endpoint:
        threading.Thread(target=endpoint.serve_forever, args=[0.02], daemon=True).start()
        url = f"http://127.0.0.1:{endpoint.server_port}"
        declared = {
            "total": f'name = "billing"\nurl = "{url}/503?key=abcdef123456"',
            "stock": f'name = "depot"\nurl = "{url}/401"\nexpires = 2999-01-01',
            "tax": 'name = "tax key"\nexpires = 2020-01-01',
            "weight": 'name = "pytest"\nmajor = 1',
            "track": 'name = "left-pad"\nmajor = 1\nfolder = "node_modules"',
            "coupon": 'name = "coupons"\nmajor = 1\nfolder = "node_modules"',
        }
        toml = "".join(f'[[checkup.dependencies]]\ntools = "{tool}"\n{rest}\n' for tool, rest in declared.items())
        store = shop(*declared, toml=toml)
        (store.home / "node_modules").mkdir()
        store.write("node_modules/left-pad/package.json", '{"version": "1.3.0"}')
        checkup = store.wb.checkup()
        endpoint.shutdown()
    assert {card.tool[5:]: card.causes[0] for card in checkup.cards if card.high_risk} == {
        "total": "endpoint_down",
        "tax": "credential_expired",
        "weight": "package_changed",
        "coupon": "package_missing",
    }
    assert "abcdef" not in checkup._repr_html_()
