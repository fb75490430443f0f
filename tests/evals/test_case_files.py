import json

import pandas as pd
import pytest

from tests.evals.samples import MAIL, TOOLS, WEATHER, judged
from workbench import WorkbenchError
from workbench.evals.catalog_files import read_catalog

ROWS = [
    ("明天北京的天气预报", ["get_weather"]),
    ("Send an e-mail, then check the forecast", ["send_email", "get_weather"]),
    ("你好", []),
]
CSV = '明天北京的天气预报,get_weather\n"Send an e-mail, then check the forecast","send_email, get_weather"\n你好,\n'
RECORDS = [{"request": request, "expected": expected} for request, expected in ROWS]
FILES = {
    "plain.csv": f"request,expected\n{CSV}".encode(),
    "chinese-excel.csv": f"问题,工具\n{CSV}".replace("\n", "\r\n").encode("gbk"),
    "with-bom.csv": f"Query,Tool\n{CSV}".encode("utf-8-sig"),
    "titled.csv": f"Cases for March,\n\n Question , Expected Tool \n{CSV},\n".encode(),
    "unicode.tsv": "用户问题\t期望工具\n明天北京的天气预报\tget_weather\nSend an e-mail, then check the forecast\t"
    "send_email + get_weather\n你好\t无\n".encode("utf-16"),
    "list.json": json.dumps(RECORDS).encode(),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "from-pandas.csv": pd.DataFrame(RECORDS).to_csv().encode(),
}


def read_back(wb, source):
    frame = wb.evaluate(source, TOOLS).to_frame()
    return list(zip(frame.request, frame.expected, strict=True))


@pytest.mark.parametrize("name", FILES)
def test_cases_read_the_same_however_they_were_saved(wb, tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert read_back(wb, tmp_path / name) == ROWS


def test_cases_come_from_xlsx_and_dataframes(wb, tmp_path):
    pd.DataFrame([(request, "；".join(tools)) for request, tools in ROWS], columns=["问题", "工具"]).to_excel(
        tmp_path / "cases.xlsx", index=False
    )
    assert read_back(wb, tmp_path / "cases.xlsx") == read_back(wb, pd.DataFrame(RECORDS)) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "request,expected\nHi,\nRain?,get_wether\n",
            r'cases.csv, row 3: no tool "get_wether"\. Did you mean "weather',
        ),
        ("request,expected\n,get_weather\n", "row 2: the request is empty"),
        ("request,expected\n", "no cases"),
        ("request,remark\nRain?,x\n", "expected"),
        ("id,request,expected\n7,Rain?,get_weather\n7,Sun?,get_weather\n", 'row 3: the id "7" is a duplicate of row 2'),
        ("request,expected,arguments\nRain?,get_weather,{city\n", "row 2: .* is not JSON"),
        ('request,expected,arguments\nHi,,"{""a"": 1}"\n', "row 2: it has arguments for 1 of its calls"),
    ],
)
def test_a_faulty_file_is_refused_with_its_row(wb, tmp_path, text, message):
    (tmp_path / "cases.csv").write_text(text)
    with pytest.raises(WorkbenchError, match=message):
        wb.evaluate(tmp_path / "cases.csv", TOOLS)
    assert wb.evaluations().to_frame().empty


def test_duplicates_and_conflicts_are_reported(wb, tmp_path):
    (tmp_path / "cases.csv").write_text("request,expected\nRain?,get_weather\nrain,get_weather\nRAIN!,send_email\n")
    run = wb.evaluate(tmp_path / "cases.csv", TOOLS)
    assert (run.metrics["cases"], run.metrics["duplicates"], run.metrics["conflicts"]) == (3, 1, 1)
    assert "row 4 expects send_email, but row 2 expects get_weather" in run.notes[0]
    assert "row 3 is a duplicate of row 2" in run.notes[1]


def test_a_bare_label_matches_any_server_and_a_full_one_only_its_own(wb):
    tools = [*TOOLS, {"server": "crm", "name": "send_email"}]
    assert judged(wb, {"expected": "send_email"}, "crm.send_email", tools).correct
    assert judged(wb, {"expected": "send_email"}, MAIL, tools).correct
    assert not judged(wb, {"expected": MAIL}, "crm.send_email", tools).correct


def test_a_case_may_bring_its_own_tools(wb):
    cases = [
        {"request": "One", "expected": "get_weather", "offered": ["get_weather", "send_email"]},
        {"request": "Two", "expected": "ping", "tools": [{"name": "ping"}]},
        {"request": "Three", "expected": []},
    ]
    offered = []
    wb.evaluate(cases, TOOLS, selector=lambda request, tools: offered.append([tool.name for tool in tools]))
    assert offered[:2] == [[WEATHER, MAIL], ["ping"]] and len(offered[2]) == 3


@pytest.mark.parametrize(
    "saved",
    [
        {"ping": "Say pong."},
        [{"name": "ping", "description": "Say pong."}],
        {"tools": [{"name": "ping", "description": "Say pong."}], "nextCursor": None},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [{"name": "ping", "description": "Say pong."}]}},
        [{"type": "function", "function": {"name": "ping", "description": "Say pong."}}],
    ],
)
def test_catalog_forms(tmp_path, saved):
    (tmp_path / "tools.json").write_text(json.dumps(saved))
    assert [(tool.name, tool.description) for tool in read_catalog(tmp_path / "tools.json")] == [("ping", "Say pong.")]


@pytest.mark.parametrize(
    ("text", "message"),
    [("[]", "no tools"), ("{", "not a catalog"), ('[{"description": "x"}]', 'tool 1 has no "name"')],
)
def test_a_faulty_catalog_is_refused(tmp_path, text, message):
    (tmp_path / "tools.json").write_text(text)
    with pytest.raises(WorkbenchError, match=message):
        read_catalog(tmp_path / "tools.json")
