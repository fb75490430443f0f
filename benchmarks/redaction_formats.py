"""Ways in which programs and people pair a name with a value, and wrap the result, for benchmarks/redaction.py.

A checksum of each one's title deals them into three parts, so that rules can be tuned on one and judged on another.
"""

import csv
import io
import json
import pprint
import re
import shlex
import textwrap
import xmlrpc.client
import zlib
from collections import ChainMap, Counter, deque
from html import escape
from types import MappingProxyType
from urllib.parse import quote, quote_plus, urlencode

import attrs
import httpx2
import numpy as np
import pandas as pd
import pyarrow as pa
import pydantic
import tomlkit
import yaml
from google.protobuf import struct_pb2, text_format
from requests.structures import CaseInsensitiveDict
from rich import box
from rich.console import Console
from rich.table import Table

from tests.support.planted import text_of

SECRET_NAMES = (
    "passwd Password userPassword SMTP_PASS secretKey SECRET_KEY auth_token refreshToken apikey API_TOKEN passphrase "
    "db.password admin_pwd private_token AppSecret session_token x-auth-token newPassword aws_secret_access_key "
    "webhook_secret signing_key credentials MYSQL_ROOT_PASSWORD accessKeySecret 口令 登录密码 密钥 令牌 支付密码"
)
PHONE_NAMES = "telephone phone_no cellphone contact_phone mobileNo Phone fax msisdn homePhone 电话 手机 收件人电话"
ID_NAMES = (
    "ID orderId invoice_no ticket_id transaction_id ref reference product_code serial_number shipmentId trade_no "
    "waybill_no booking_ref listing_id uid barcode 运单号 流水号 编号 交易号 快递单号"
)


def filled(template):
    """In a template, ¶ is the name, § the value, and ¤ the value as JSON."""

    def fill(name, value):
        words = {"¶": name, "§": str(value), "¤": json.dumps(value)}
        return re.sub("[¶§¤]", lambda found: words[found[0]], template)

    return fill


def marked_up(template):
    return lambda name, value: filled(template)(name, escape(str(value)))


def frame(name, value):
    return pd.DataFrame({"city": ["Oslo", "New York"], name: [value, value], "n": [2, 30]})


def rich_table(style):
    def draw(name, value):
        table = Table("city", name, "n", box=style)
        table.add_row("New York", str(value), "2")
        Console(file=(text := io.StringIO()), width=200).print(table)
        return text.getvalue()

    return draw


def rich_pretty(name, value):
    Console(file=(text := io.StringIO()), width=200, force_terminal=True).print({"zone": "a", name: value})
    return text.getvalue()


def delimited(**dialect):
    def write(name, value):
        csv.writer(text := io.StringIO(), **dialect).writerows([["city", name, "n"], ["New York", value, 2]])
        return text.getvalue()

    return write


def protobuf_text(name, value, **options):
    (struct := struct_pb2.Struct()).update({name: str(value)})
    return text_format.MessageToString(struct, as_utf8=True, **options)


def model(name, value):
    field = re.sub(r"\W", "_", name)
    return pydantic.create_model("Account", zone=(str, "a"), **{field: (object, value)})()


def refused_by_pydantic(name, value):
    field = re.sub(r"\W", "_", name)
    try:
        pydantic.create_model("Account", **{field: (list, ...)})(**{field: value})
    except pydantic.ValidationError as error:
        return str(error)


RECORDS = {
    # Structures
    "attribute and value": lambda n, v: {"attributes": [{"attribute": n, "value": v}]},
    "label and answer": lambda n, v: {"answers": [{"label": n, "answer": v, "required": True}]},
    "k and v": lambda n, v: [{"k": "zone", "v": "a"}, {"k": n, "v": v}],
    "title and value": lambda n, v: {"fields": [{"title": n, "value": v, "short": True}]},
    "header and values": lambda n, v: {"headers": [{"header": n, "values": [v]}]},
    "a change": lambda n, v: {"changes": [{"column": n, "old": None, "new": v}]},
    "before and after": lambda n, v: {"diff": {n: {"before": None, "after": v}}},
    "Mongo filter": lambda n, v: {"filter": {n: {"$eq": v}}},
    "Mongo list": lambda n, v: {"filter": {n: {"$in": [v]}}},
    "Elasticsearch term": lambda n, v: {"query": {"term": {f"{n}.keyword": {"value": v}}}},
    "Firestore": lambda n, v: {"fields": {n: {"stringValue": str(v)}}},
    "Notion": lambda n, v: {"properties": {n: {"type": "rich_text", "rich_text": [{"plain_text": str(v)}]}}},
    "Terraform output": lambda n, v: {n: {"sensitive": False, "type": "string", "value": v}},
    "Cognito": lambda n, v: {"UserAttributes": [{"Name": f"custom:{n}", "Value": v}]},
    "Parameter Store": lambda n, v: {"Parameter": {"Name": f"/prod/app/{n}", "Type": "String", "Value": v}},
    "Postman": lambda n, v: {"values": [{"key": n, "value": v, "type": "default", "enabled": True}]},
    "Odoo domain": lambda n, v: [["active", "=", True], [n, "=", v]],
    "Redis reply": lambda n, v: ["zone", "a", n, str(v), "n", "2"],
    "Sheets values": lambda n, v: {"range": "A1:C2", "values": [["city", n, "n"], ["Oslo", v, "2"]]},
    "keys and values": lambda n, v: {"keys": ["city", n], "values": ["Oslo", v]},
    "column objects": lambda n, v: {"fields": [{"name": "city"}, {"name": n}], "data": [["Oslo", v]]},
    "InfluxDB series": lambda n, v: {"series": [{"name": "t", "columns": ["time", n], "values": [[1, v]]}]},
    "form path": lambda n, v: {f"user[{n}]": v},
    "browser fill": lambda n, v: {"action": "fill", "selector": f"#{n}", "text": str(v)},
    "FastAPI error": lambda n, v: {"detail": [{"type": "too_short", "loc": ["body", n], "input": v}]},
    "Spring error": lambda n, v: {"errors": [{"field": n, "rejectedValue": v, "code": "Size"}]},
    "xml2js": lambda n, v: {"setting": [{"$": {"name": n}, "_": str(v)}]},
    "xmltodict": lambda n, v: {"entry": {"@key": n, "#text": str(v)}},
    "Chinese pair": lambda n, v: [{"字段": n, "值": v}],
    "config option": lambda n, v: {"OptionName": n, "Namespace": "app", "Value": v},
    # Printed by real libraries
    "rich, heavy": rich_table(box.HEAVY_HEAD),
    "rich, ASCII": rich_table(box.ASCII),
    "rich, rounded": rich_table(box.ROUNDED),
    "rich, double": rich_table(box.DOUBLE),
    "rich, simple": rich_table(box.SIMPLE),
    "rich, no lines": rich_table(None),
    "rich, coloured": rich_pretty,
    "CSV, quoted": delimited(quoting=csv.QUOTE_ALL),
    "CSV, bars": delimited(delimiter="|"),
    "CSV, spaces": delimited(delimiter=" "),
    "CSV, transposed": lambda n, v: frame(n, v).T.to_csv(),
    "DataFrame, transposed": lambda n, v: frame(n, v).head(1).T.to_string(),
    "DataFrame, melted": lambda n, v: frame(n, v).head(1).melt().to_string(),
    "DataFrame, melted records": lambda n, v: frame(n, v).head(1).melt().to_json(orient="records"),
    "DataFrame, XML": lambda n, v: frame(n, v).to_xml(index=False),
    "DataFrame, tight": lambda n, v: str(frame(n, v).to_dict("tight")),
    "DataFrame, tuples": lambda n, v: str([("city", n, "n"), *frame(n, v).itertuples(index=False, name=None)]),
    "DataFrame, no index": lambda n, v: frame(n, v).to_string(index=False),
    "Arrow table": lambda n, v: str(pa.table({"city": ["Oslo"], n: [str(v)]})),
    "NumPy scalar": lambda n, v: repr({n: np.str_(v)}),
    "NumPy array": lambda n, v: repr({n: np.array([str(v)])}),
    "protobuf text": protobuf_text,
    "protobuf line": lambda n, v: protobuf_text(n, v, as_one_line=True),
    "XML-RPC": lambda n, v: xmlrpc.client.dumps(({"zone": "a", n: str(v)},)),
    "tomlkit": lambda n, v: tomlkit.dumps({"app": {"zone": "a", n: str(v)}}),
    "YAML, quoted": lambda n, v: yaml.safe_dump({n: v}, default_style='"', allow_unicode=True),
    "YAML, literal": lambda n, v: yaml.safe_dump({n: str(v)}, default_style="|", allow_unicode=True),
    "YAML, list": lambda n, v: yaml.safe_dump({n: [v], "zone": "a"}, allow_unicode=True),
    "pydantic str": lambda n, v: str(model(n, v)),
    "pydantic error": refused_by_pydantic,
    "attrs": lambda n, v: repr(attrs.make_class("Login", ["zone", re.sub(r"\W", "_", n)])("a", v)),
    "query parameters": lambda n, v: repr(httpx2.QueryParams({"zone": "a", n: v})),
    "requests headers": lambda n, v: repr(CaseInsensitiveDict({n: v}).items()),
    "ChainMap": lambda n, v: repr(ChainMap({"zone": "a"}, MappingProxyType({n: v}))),
    "deque of pairs": lambda n, v: repr(deque([("zone", "a"), (n, v)])),
    "Counter": lambda n, v: repr(Counter({(n, v): 1})),
    "nested form": lambda n, v: urlencode({f"user[{n}]": v, "commit": "Save"}),
    # Other languages and tools
    "Go map": filled("map[¶:§ zone:a]"),
    "Go struct": filled("&{Zone:a ¶:§ N:2}"),
    "Go syntax": filled('map[string]string{"¶":"§", "zone":"a"}'),
    "Go assignment": filled("¶ := ¤\nzone := 2"),
    "Rust debug": filled('Config { zone: "a", ¶: Some(¤) }'),
    "Rust let": filled('let ¶: &str = "§";'),
    "Swift": filled('["zone": "a", "¶": Optional(¤)]'),
    "Kotlin": filled('mapOf("zone" to "a", "¶" to ¤)'),
    "Scala": filled("Map(zone -> a, ¶ -> §)"),
    "Java put": filled('props.put("¶", "§");'),
    "Java map": filled("{zone=a, ¶=§, n=2}"),
    "C define": filled('#define ¶ "§"'),
    "C# indexer": filled('settings["¶"] = ¤;'),
    "TypeScript": filled("const ¶: string = `§`;"),
    "Node Map": filled("Map(2) { 'zone' => 'a', '¶' => '§' }"),
    "PHP var_dump": filled('array(1) {\n  ["¶"]=>\n  string(12) "§"\n}'),
    "PHP serialize": filled('a:1:{s:8:"¶";s:12:"§";}'),
    "PHP define": filled("define( '¶', '§' );"),
    "Perl Dumper": filled("$VAR1 = {\n          '¶' => '§'\n        };"),
    "Ruby symbols": filled('{:zone=>"a", :¶=>¤}'),
    "Clojure": filled('{:zone "a", :¶ ¤}'),
    "Erlang": filled('[{zone,<<"a">>},{¶,<<"§">>}]'),
    "Lisp": filled('((zone . "a") (¶ . ¤))'),
    "Lua": filled('{ zone = "a", ["¶"] = ¤ }'),
    "R assignment": filled("¶ <- ¤"),
    "R list": filled('$zone\n[1] "a"\n\n$¶\n[1] ¤\n'),
    "Python default": filled('os.environ.get("¶", "§")'),
    "Makefile": filled("ZONE ?= a\n¶ ?= §\n"),
    "shell default": filled(': "${¶:-§}"'),
    "csh": filled("setenv ¶ '§'"),
    "setx": filled('setx ¶ "§" /M'),
    "git config": filled("git config --global app.¶ '§'"),
    "kubectl": filled("kubectl create cm app --from-literal=¶='§'"),
    "Java option": filled("java -Xmx1g -D¶=§ -jar app.jar"),
    "PowerShell parameter": filled("Connect-App -Zone a -¶ '§' -Force"),
    "PowerShell list": filled("Zone         : a\n¶   : §\nCount        : 2"),
    "curl form": lambda n, v: shlex.join(["curl", "--data-urlencode", f"{n}={v}", "https://example.com"]),
    "redis-cli": filled('1) "zone"\n2) "a"\n3) "¶"\n4) "§"'),
    "Redis command": filled('HSET user:1 ¶ "§"'),
    "registry": filled("HKEY_CURRENT_USER\\App\n    ¶    REG_SZ    §\n"),
    "nginx": filled('location / {\n    proxy_set_header ¶ "§";\n}'),
    "directive file": filled("zone a\n¶ §\nretries 2\n"),
    "dotted leaders": filled("Zone . . . . . . : a\n¶ . . . . . : §\n"),
    "psql expanded": filled("-[ RECORD 1 ]------\ncity | Oslo\n¶ | §\nn    | 2"),
    "MySQL vertical": filled("*************** 1. row ***************\n  city: Oslo\n¶: §\n"),
    "MySQL variables": filled(
        "+---------------+-------+\n| Variable_name | Value |\n+---------------+-------+\n| ¶ | § |\n"
    ),
    "Postgres detail": filled("DETAIL:  Key (¶)=(§) already exists."),
    "MySQL duplicate": filled("Duplicate entry '§' for key 'users.¶'"),
    "SQL in": filled("SELECT * FROM t WHERE `¶` IN ('§') LIMIT 1"),
    "SQL like": filled("select 1 from t where t.¶ like N'§'"),
    "SQL many rows": filled("INSERT INTO t (\"city\", \"¶\") VALUES\n  ('Oslo', NULL),\n  ('Rome', '§');"),
    "SQLAlchemy log": filled("[SQL: INSERT INTO t (city, ¶) VALUES (?, ?)]\n[parameters: ('Oslo', '§')]"),
    "OData": filled("$filter=¶ eq '§'&$top=1"),
    "LDAP filter": filled("(&(objectClass=user)(¶=§))"),
    "Prometheus": filled('requests_total{zone="a",¶="§"} 2'),
    "GraphQL": filled("mutation { save(input: {¶: ¤}) { ok } }"),
    "bracketed log": filled("[INFO] [¶:§] [zone:a] saved"),
    "value in brackets": filled("saved with ¶ [§] in zone [a]"),
    "Terraform plan": filled('  ~ ¶ = "" -> "§"'),
    "gron": filled("json.account.¶ = ¤;"),
    "tree": filled("account\n├── zone: a\n└── ¶: §"),
    "arrow": filled("zone → a\n¶ → §"),
    "accessibility tree": filled('- textbox "¶" [ref=e5]: §\n- button "Save" [ref=e6]'),
    "Playwright code": filled("await page.getByLabel('¶').fill('§');"),
    # Markup
    "definition list": marked_up("<dl><dt>Zone</dt><dd>a</dd><dt>¶</dt><dd>§</dd></dl>"),
    "row with a heading": marked_up("<table><tr><th>Zone</th><td>a</td></tr>\n<tr><th>¶</th><td>§</td></tr></table>"),
    "bold label": marked_up("<p><b>¶:</b> §</p>"),
    "spans": marked_up('<div class="row"><span class="label">¶</span><span class="text">§</span></div>'),
    "meta tag": marked_up('<meta name="¶" content="§">'),
    "text area": marked_up('<textarea id="¶" rows="2">§</textarea>'),
    "Android string": marked_up('<string name="¶">§</string>'),
    "SOAP": marked_up('<s:Body><a:¶ xsi:type="xsd:string">§</a:¶></s:Body>'),
    "Hadoop property": marked_up("<property>\n  <name>fs.¶</name>\n  <value>§</value>\n</property>"),
    "XML CDATA": filled("<xml><¶><![CDATA[§]]></¶></xml>"),
    "XML on lines": marked_up("<account>\n <¶>\n  §\n </¶>\n</account>"),
    "Markdown code": filled("* `¶`: `§`"),
    "Markdown heading": filled("### Zone\n\na\n\n### ¶\n\n§\n"),
    "Markdown two columns": filled("| Field | Value |\n|:--|:--|\n| Zone | a |\n| **¶** | `§` |"),
    "Slack": filled("*¶*\n§\n*Zone*\na"),
    "Jira table": filled("||city||¶||\n|Oslo|§|"),
    "reStructuredText": filled(":zone: a\n:¶: §"),
    "LaTeX": filled("city & ¶ & n \\\\\n\\midrule\nOslo & § & 2 \\\\"),
    # People
    "sentence": filled('I set the ¶ to "§" this morning.'),
    "answer": filled("Sure, the ¶ is §, thanks"),
    "dash": filled("Zone - a\n¶ - §"),
    "Chinese sentence": filled("您的¶为§，请查收。"),
    "Chinese brackets": filled("【城市】北京\n【¶】§"),
    "Chinese quotes": filled("已将¶改成“§”。"),
}


def each_line(prefix):
    return lambda value: "\n".join(prefix.format(n) + line for n, line in enumerate(text_of(value).split("\n"), 1))


def csv_cell(value):
    csv.writer(text := io.StringIO()).writerows([["at", "body"], ["noon", text_of(value)]])
    return text.getvalue()


WRAPPINGS = {
    "quoted mail": each_line("> "),
    "numbered lines": each_line("{:6}\t"),
    "grep": each_line("app/out.log:{}:"),
    "Compose log": each_line("web-1  | "),
    "timed log": each_line("2026-03-01T10:00:0{}Z stdout F "),
    "comment": each_line("# "),
    "added lines": each_line("+"),
    "indented": lambda value: textwrap.indent(text_of(value), "    "),
    "Windows lines": lambda value: text_of(value).replace("\n", "\r\n"),
    "coloured": lambda value: f"\x1b[32m{text_of(value)}\x1b[0m",
    "CSV cell": csv_cell,
    "SQL literal": lambda value: "INSERT INTO log VALUES (1, '{}');".format(text_of(value).replace("'", "''")),
    "shell word": lambda value: shlex.join(["echo", text_of(value)]),
    "here document": lambda value: f"cat > out <<'END'\n{text_of(value)}\nEND",
    "YAML string": lambda value: yaml.safe_dump({"out": text_of(value)}, default_style='"', width=10**6),
    "YAML document": lambda value: yaml.safe_dump({"out": value}, allow_unicode=True, width=10**6),
    "TOML string": lambda value: tomlkit.dumps({"out": text_of(value)}),
    ".NET JSON": lambda value: json.dumps(text_of(value)).replace('\\"', "\\u0022").replace("'", "\\u0027"),
    "script tag": lambda value: f"<script>window.state = JSON.parse({json.dumps(json.dumps(value))})</script>",
    "data attribute": lambda value: f'<div data-props="{escape(text_of(value))}"></div>',
    "line breaks": lambda value: "<p>" + escape(text_of(value), quote=False).replace("\n", "<br>") + "</p>",
    "numeric entities": lambda value: escape(text_of(value)).encode("ascii", "xmlcharrefreplace").decode(),
    "redirect": lambda value: "/login?next=" + quote_plus("/go?s=" + quote_plus(text_of(value))),
    "lower-case percent": lambda value: re.sub("%..", lambda found: found[0].lower(), quote(text_of(value))),
    "logfmt message": lambda value: f"level=warn msg={json.dumps(text_of(value), ensure_ascii=False)} took=3ms",
    "completed process": lambda value: f"CompletedProcess(args='x', returncode=0, stdout={text_of(value).encode()!r})",
    "tool call": lambda value: {"function": {"name": "save", "arguments": json.dumps({"data": value})}},
    "notebook output": lambda value: {"output_type": "stream", "text": text_of(value).splitlines(keepends=True)},
    "pretty list": lambda value: pprint.pformat([value, None], width=10**6),
    "cut short": lambda value: json.dumps({"result": value, "more": "x" * 40})[:-20] + "...",
    "API error": lambda value: f"Error code: 400 - { ({'error': {'message': text_of(value)}})!r}",
    "Chinese log": lambda value: f"【调用成功】返回结果：\n{text_of(value)}\n耗时：3毫秒",
}


def part(*numbers):
    """The records and wrappings of these parts, from 0 to 2, and their names of secrets, phones and ids."""

    def among(titles):
        return [title for title in titles if zlib.crc32(title.encode()) % 3 in numbers]

    ways = [{title: each[title] for title in among(each)} for each in (RECORDS, WRAPPINGS)]
    return ways, [among(names.split()) for names in (SECRET_NAMES, PHONE_NAMES, ID_NAMES)]
