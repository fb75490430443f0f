"""Redaction under wrappings, and what it must leave alone."""

import json
import pickle
import random
from urllib.parse import quote

import pytest

from tests.support import planted
from workbench.text.redact import PLACEHOLDER, Redactor

HIDE = Redactor(b"key")
RECORD = {
    "user": "ann",
    "password": 'p"w\\d 1',
    "pin": 493817,
    "headers": {"set-cookie": ["sid=k3J9; Path=/", "u=77"]},
    "env": [{"name": "REDIS_PASS", "value": "letmein"}, {"name": "MODE", "value": "fast"}],
    "note": "key below\nghp_" + "aB3d" * 9 + "\n请致电15012349876",
    "tel": "020 7946 0018",
    "order_id": "15012349876",
    "total": 15012349876,
}


@pytest.mark.parametrize("ascii_only", [True, False])
def test_json_in_a_string_is_redacted_as_the_object_is(ascii_only):
    hidden = HIDE.value(RECORD)
    assert {key for key in RECORD if hidden[key] == RECORD[key]} == {"user", "order_id", "total"}
    once = json.dumps(RECORD, ensure_ascii=ascii_only)
    assert json.loads(HIDE.text(once)) == hidden
    assert json.loads(json.loads(HIDE.text(json.dumps({"body": once})))["body"]) == hidden
    assert "493817" not in HIDE.text(f"It began {once[:70]}… (cut)")


@pytest.mark.parametrize(
    ("frame", "value"),
    [
        ("Driver={{ODBC}};Server=db;Pwd={};Encrypt=yes", "blue sky"),
        ("Pwd={};", "Tr0ub4dor"),
        ("export SMTP_PASSWORD={}", "letmein"),
        ("db:\n  password: {}\n  port: 5432", "letmein"),
        ("- name: API_TOKEN\n  value: {}", "abcdefgh"),
        ('<add key="DbPassword" value="{}" />', "open sesame"),
        ("> Cookie: {}\r\n> Accept: */*", "a=1; sid=xyz"),
        ("Authorization: Token {}", "9944b09199c62bcf"),
        ("psql postgres://app:{}@db/shop", "p@ss"),
        ("curl -u ann:{} https://example.com", "hunter2"),
        ("login(user='ann', password='{}')", "two words"),
        ("My password is {}.", "Summer2026!x"),
        ("登录密码是{}，请保密", "abc12345"),
        ("https://example.com/f?sv=1&sig={}&se=2", "Zm9v%2BYmFy9"),
        ("https://example.com/u?mail={}&x=1", "lin.wei%40example.org"),
        ("https://example.com/users/{}", "15012349876"),
        ("| user | password |\n|---|---|\n| ann | {} |", "letmein"),
        (" security wpa psk set-key ascii 0 {}\n no shutdown", "two words"),
        ('{{"listing": "有货，请致电 {}"}}', "15012349876"),
        ('<input value="{}" type="hidden" name="mobile">', "650 253 0000"),
        ("<Name>api_key</Name><Value>{}</Value>", "abcdefgh"),
        ("curl -H 'X-Api-Key: {}' https://example.com", "abcdefgh"),
        ("INSERT INTO users (name, age, pwd) VALUES ('ann', NULL, '{}');", "abcdefgh"),
        ("<table><tr><th>user</th><th>token</th><th>n</th></tr><tr><td>a</td><td>{}</td><td>2</td></tr>", "abcdefgh"),
        ("OrderedDict([('zone', 'a'), ('secret', '{}')])", "abcdefgh"),
        ('Content-Disposition: form-data; name="pwd"\r\n\r\n{}\r\n--b--', "abcdefgh"),
        ("USER   PASSWORD   AGE\nann    {}   3d", "abcdefgh"),
        (" user | secret\n------+-------\n ann  | {}\n(1 row)", "abcdefgh"),
        ('[{{"op": "replace", "path": "/user/password", "value": "{}"}}]', "abcdefgh"),
        ("Phone: {}", "650 253 0000"),
        ("有货 加vx{}", "15012349876"),
        ("call me on this number {}", "15012349876"),
        ("身份证号：{}", "440306199001010000"),
        ("her number {} is on file", "44030619900101001X"),
        ("(setq db-password #'{})", "k3J9xq7Lm2"),
        ("<li><em>API token</em>\n  <code>{}</code></li>", "qzvkwjxbtd"),
        ("7 INFO secret ~>\n8 INFO {}", "hunter22"),
        ("› who │ pwd │ n\n› ───┼───┼──\n› ann │ {} │ 2", "k3J9xq7Lm2"),
        ("mobile ⇒ «{}»", "650 253 0000"),
        ('7,"{{""token"": ""{}""}}"', "letmein"),
        ("\x1b[1mpassword\x1b[0m: \x1b[32m{}\x1b[0m", "letmein"),
        ("send the refund to {}", "15012349876"),
        ("我的订单号 忘了 请联系 {}", "15012349876"),
        ("查订单\n{}", "15012349876"),
        ("order_id: 5\n{}", "15012349876"),
        ("who,order_id\n{},7", "15012349876"),
        ("I lost the order_id, {} is mine", "15012349876"),
    ],
)
def test_only_the_value_is_hidden(frame, value):
    hidden = HIDE.text(frame.format(value))
    assert PLACEHOLDER.sub("§", hidden) == frame.format("§")
    assert HIDE.text(hidden) == hidden


@pytest.mark.parametrize(
    "value",
    [
        "Order 310104199912310013 has shipped",
        "202611052011097712",
        "订单号：15012349876",
        {"listing_id": "15012349876", "url": "https://shop.example/item/15012349876.html", "seller_id": 15012349876},
        "SF15012349876 ORD-15012349876 +1234567.89",
        {"max_token": 4096, "input_tokens": 120000, "next_page_token": "aB3dE9", "has_password": True, "token": 3},
        {"properties": {"password": {"type": "string", "description": "Yours"}}, "required": ["password", "email"]},
        {"PWD": "/home/ann", "pass": "yes", "phone_price": 1299000, "last_contact": 1766671389},
        "PWD=/home/ann\ntoken=None\npassword=${DB_PASSWORD}\napi_key=os.environ['KEY']\nPassword: required",
        "The password: it must have eight letters. A token is issued, 100% of the time.",
        "phone: 2026-12-25",
        "(ticket_id ~> «15012349876»)",
        "› who │ 运单号 │ n\n› ann │ 15012349876 │ 2",
        "It sets the cookie (sha256) of a Jupyter server",
        "user,token\nu20261227001,",
        {"name": "get_token", "content": "The token has expired", "call_id": "k3J9xq7Lm2"},
        ["password", "confirmation", "token", "refresh_token_v2"],
    ],
)
def test_what_is_not_sensitive_stays(value):
    assert HIDE.value(value) == value
    assert HIDE.text(json.dumps(value)) == json.dumps(value)


def test_a_value_has_the_placeholder_of_the_first_release_however_it_is_spelled():
    for value, placeholder in [("lin@example.org", "[email#4d5019f9]"), ("150 1234 9876", "[phone#b4572f63]")]:
        assert HIDE.text(value) == HIDE.text(quote(value)) == placeholder
    assert (
        HIDE.value({"password": "84920175"}) == HIDE.value({"password": 84920175}) == {"password": "[secret#7adc2e96]"}
    )


def test_generated_wrappings():
    chance, copy = random.Random(16), pickle.loads(pickle.dumps(HIDE))
    for _ in range(300):
        value, whole, how = planted.planted(chance, planted.sensitive)
        assert not planted.shows(value, hidden := copy.value(whole)), (how, hidden)
        assert planted.shows(value, whole) and not HIDE.clears(json.dumps(whole, ensure_ascii=False))
        _, whole, how = planted.planted(chance, planted.harmless)
        assert HIDE.value(whole) == whole, how


def test_a_kept_label_is_kept_under_a_name_too():
    record = {"phone": "650 253 0000", "text": '{"mobile": 15012349876}'}
    assert Redactor(b"key", keep=["phone"]).value(record) == record
