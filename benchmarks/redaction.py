"""How many planted secrets redaction hides, how many order numbers and ids it takes, and what it takes from real runs.

    python benchmarks/redaction.py [--cases 20000] [--seed 7001] [--data DIR]

The last set is held out, so only its rates are printed: a rule that is written for one of its errors spoils it.
DIR holds conversations as .json or .jsonl files.
"""

import argparse
import configparser
import csv
import io
import json
import plistlib
import random
import re
import shlex
import sys
import textwrap
import time
from collections import Counter, OrderedDict, defaultdict, namedtuple
from dataclasses import make_dataclass
from email.message import EmailMessage
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import httpx2
import json5
import pandas as pd
import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.redaction_formats import part
from tests.support import planted
from tests.support.planted import text_of
from workbench.text.redact import PLACEHOLDER, Redactor

Header = namedtuple("Header", "name value")


def as_ini(name, value):
    parser = configparser.RawConfigParser()
    parser.optionxform = str
    parser["service"] = {"zone": "a", name: str(value)}
    parser.write(text := io.StringIO())
    return text.getvalue()


def frame(name, value):
    return pd.DataFrame({"city": ["Oslo"], name: [value], "n": [2]})


def element(tag, **attributes):
    return ElementTree.tostring(ElementTree.Element(tag, attributes), encoding="unicode")


OTHER_RECORDS = {
    "INI": as_ini,
    "TOML": lambda name, value: f'[service]\n"{name}" = {json.dumps(value)}\nzone = "a"\n',
    "JSON5": lambda name, value: json5.dumps({"zone": "a", name: value}, ensure_ascii=False),
    "flow YAML": lambda name, value: yaml.safe_dump({name: value, "zone": "a"}, default_flow_style=True),
    "YAML list of pairs": lambda name, value: yaml.safe_dump({"env": [{"name": name, "value": value}]}),
    "XML attribute": lambda name, value: element("login", **{name: str(value), "zone": "a"}),
    "form input": lambda name, value: element("input", name=name, type="hidden", value=str(value)),
    "OTLP attribute": lambda name, value: {"attributes": [{"key": name, "value": {"stringValue": str(value)}}]},
    "named tuple": lambda name, value: repr([Header("Accept", "text/html"), Header(name, value)]),
    "pairs of bytes": lambda name, value: repr([(b"host", b"example"), (name.encode(), str(value).encode())]),
    "logfmt": lambda name, value: (
        f"level=info msg=saved {name}={json.dumps(value) if ' ' in str(value) else value} n=2"
    ),
    "curl header": lambda name, value: shlex.join(["curl", "-H", f"{name}: {value}", "https://example.com"]),
    "docker flag": lambda name, value: shlex.join(["docker", "run", "-e", f"{name}={value}", "app"]),
    "TSV": lambda name, value: planted.as_csv(name, value, delimiter="\t"),
    "Markdown table": lambda name, value: f"| city | {name} |\n| --- | --- |\n| Oslo | {value} |",
    "Markdown list": lambda name, value: f"- **city**: Oslo\n- **{name}**: {value}\n",
    "DataFrame by column": lambda name, value: json.loads(frame(name, value).to_json()),
    "DataFrame, split": lambda name, value: frame(name, value).to_json(orient="split"),
}
OTHER_WRAPPINGS = {
    "compact JSON": lambda value: json.dumps(value, separators=(",", ":")),
    "Go's JSON": lambda value: re.sub("[<>&]", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value)),
    "PHP's JSON": lambda value: json.dumps(value).replace("/", "\\/"),
    "an exception": lambda value: repr(RuntimeError("request failed", value)),
    "a printed result": lambda value: f"meta=None content=[TextContent(type='text', text={text_of(value)!r})]",
    "a code fence": lambda value: f"Here's what I found:\n\n```\n{text_of(value)}\n```\n",
    "an event stream": lambda value: f"event: message\ndata: {json.dumps({'result': value})}\n\n",
    "an XML attribute": lambda value: element("log", body=text_of(value)),
    "bytes": lambda value: repr(text_of(value).encode()),
}


def multipart(name, value):
    return httpx2.Request("POST", "http://localhost", files={name: (None, str(value))}).read().decode()


def dataclass_text(name, value):
    field = name.replace("-", "_")
    return repr(make_dataclass("Account", ["zone", field])("a", value))


OTHER_RECORDS |= {
    "nested by team": lambda name, value: {"teams": {"a": [{"members": [{name: value, "active": True}]}]}},
    "dotted key": lambda name, value: {f"spring.datasource.{name}": value},
    "HAR": lambda name, value: {"request": {"postData": {"params": [{"name": name, "value": value, "comment": ""}]}}},
    "field and value": lambda name, value: [{"field": name, "op": "eq", "value": value}],
    "items": lambda name, value: repr({"zone": "a", name: value}.items()),
    "OrderedDict": lambda name, value: repr(OrderedDict({"zone": "a", name: value})),
    "Namespace": lambda name, value: repr(argparse.Namespace(zone="a", **{name: value})),
    "dataclass": dataclass_text,
    "JSON Lines": lambda name, value: frame(name, value).to_json(orient="records", lines=True) * 2,
    "DataFrame, CSV": lambda name, value: frame(name, value).to_csv(sep=";", quoting=csv.QUOTE_NONNUMERIC),
    "DataFrame, printed": lambda name, value: frame(name, value).to_string(),
    "Ruby hash": lambda name, value: f'{{"zone"=>"a", "{name}"=>{json.dumps(value)}}}',
    "PHP print_r": lambda name, value: f"Array\n(\n    [zone] => a\n    [{name}] => {value}\n)",
    "Terraform": lambda name, value: f'resource "db" "main" {{\n  {name}    = {json.dumps(value)}\n}}',
    "Dockerfile": lambda name, value: f"FROM base\nENV {name}={json.dumps(value)}\n",
    "SQL update": lambda name, value: f"UPDATE account SET {name} = '{value}' WHERE n = 2;",
    "multipart form": multipart,
    "Chinese form": lambda name, value: f"姓名：林伟\n{name}：{value}\n城市：北京",
}
OTHER_WRAPPINGS |= {
    "ascii": ascii,
    "tabbed JSON": lambda value: json.dumps([value], indent="\t", sort_keys=True),
    "a chat message": lambda value: json.dumps({"role": "tool", "content": text_of(value)}),
    "a traceback": lambda value: f'Traceback (most recent call last):\n  File "a.py", line 3\nValueError: {value!r}',
    "CDATA": lambda value: f"<body><![CDATA[\n{text_of(value)}\n]]></body>",
    "a YAML block": lambda value: "output: |\n" + textwrap.indent(text_of(value), "  "),
    "a fragment": lambda value: "https://example.com/#" + quote(text_of(value), safe="!'()*"),
    "JSONP": lambda value: f"callback({json.dumps(value)});",
}


def as_email(name, value):
    message = EmailMessage()
    message["Subject"] = "Your account"
    message.set_content(f"Hello,\n\n  {name}: {value}\n\nRegards\n", cte="8bit")
    return message.as_bytes().decode()


def as_plist(name, value):
    return plistlib.dumps({"zone": "a", name: str(value)}).decode()


OTHER_RECORDS |= {
    "GraphQL variables": lambda name, value: {"query": "mutation M", "variables": {"input": {name: value}}},
    "list of records": lambda name, value: [{"n": 1, name: None}, {"n": 2, name: value}],
    "JSON Patch": lambda name, value: [{"op": "replace", "path": f"/account/{name}", "value": value}],
    "DynamoDB item": lambda name, value: {"Item": {name: {"S": str(value)}}},
    "CloudFormation": lambda name, value: [{"ParameterKey": name, "ParameterValue": value}],
    "container's Env": lambda name, value: {"Config": {"Env": ["PATH=/bin", f"{name}={value}"]}},
    "DataFrame, table": lambda name, value: frame(name, value).to_json(orient="table"),
    "DataFrame, HTML": lambda name, value: frame(name, value).to_html(),
    "Series": lambda name, value: frame(name, value).iloc[0].to_string(),
    "SimpleNamespace": lambda name, value: repr(SimpleNamespace(**{name: value}, zone="a")),
    "defaultdict": lambda name, value: repr(defaultdict(list, {name: [value]})),
    "Java toString": lambda name, value: f"Account{{zone='a', {name}='{value}', n=2}}",
    "JavaScript": lambda name, value: f"const settings = {{\n  '{name}': {json.dumps(value)},\n}};",
    "PowerShell": lambda name, value: f'$env:{name} = "{value}"',
    "diff": lambda name, value: f"@@ -1 +1,2 @@\n zone=a\n+{name}={value}\n",
    "psql": lambda name, value: f" city | {name} | n\n------+------+---\n Oslo | {value} | 2\n(1 row)",
    "e-mail": as_email,
    "property list": as_plist,
}
OTHER_WRAPPINGS |= {
    "JSON-RPC": lambda value: json.dumps({"jsonrpc": "2.0", "id": 1, "error": {"code": 1, "data": value}}),
    "a span's attribute": lambda value: {"key": "output.value", "value": {"stringValue": json.dumps(value)}},
    "a tuple": lambda value: str((200, value)),
    "a JSON log": lambda value: json.dumps({"level": "info", "msg": f"reply:\n{text_of(value)}"}, ensure_ascii=False),
    "XML text": lambda value: f"<result>\n{escape(text_of(value))}\n</result>",
    "an HTTP reply": lambda value: f"HTTP/1.1 200 OK\r\nServer: demo\r\n\r\n{text_of(value)}",
    "a data parameter": lambda value: "GET /collect?d=" + quote(json.dumps(value)) + " HTTP/1.1",
}


def generated(cases, seed):
    redactor = Redactor(b"benchmark")
    sets = {
        "common": ((planted.RECORDS | OTHER_RECORDS, planted.WRAPPINGS | OTHER_WRAPPINGS), ((), (), ())),
        "rarer": part(0, 1),
        "held-out": part(2),
    }
    for name, (ways, (secrets, phones, ids)) in sets.items():
        chance, missed, taken = random.Random(seed), Counter(), Counter()
        for _ in range(cases):
            value, whole, how = planted.planted(
                chance, partial(planted.sensitive, secret_names=secrets, phone_names=phones), *ways
            )
            missed[how[0]] += planted.shows(value, redactor.value(whole))
            value, whole, how = planted.planted(chance, partial(planted.harmless, id_names=ids), *ways)
            taken[how[0]] += redactor.value(whole) != whole
        print(f"{name}: {len(ways[0])} records, {len(ways[1])} wrappings, {cases:,} cases of each kind")
        print(f"  secrets hidden {1 - missed.total() / cases:.2%} (target 99%)")
        print(f"  ids taken {taken.total() / cases:.3%} (target 0.1%)", flush=True)
        if name != "held-out":
            print(f"  missed in {dict(+missed)}\n  taken in {dict(+taken)}")


def real(folder):
    redactor = Redactor(b"benchmark")
    for path in sorted(folder.glob("*.json*")):
        text = path.read_text("utf-8")
        records = [json.loads(line) for line in text.splitlines()] if path.suffix == ".jsonl" else json.loads(text)
        began = time.process_time()
        hidden = redactor.value(records)
        seconds = time.process_time() - began
        found = PLACEHOLDER.findall(json.dumps(hidden))
        counts = dict(Counter(each[1:-10] for each in found))
        print(f"{path.name}: {counts}, {len(set(found))} different; {len(text) / 1e6 / seconds:.1f} MB a CPU second")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=7001)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    generated(options.cases, options.seed)
    if options.data:
        real(options.data)


if __name__ == "__main__":
    main()
