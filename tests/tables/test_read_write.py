import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest

from workbench.core.errors import UsageError
from workbench.tables import grids
from workbench.tables.read import SUFFIXES, read_rows
from workbench.tables.write import write_table

COLUMNS = {"request": ["query", "问题"], "expected": ["tool", "工具"]}
CLEAN = [{"request": "查天气, 明天", "expected": "weather"}, {"request": "hello", "expected": None}]


def read(path, **options):
    return [{name: row.get(name) for name in COLUMNS} for row in read_rows(path, COLUMNS, list(COLUMNS), **options)]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", '问题,工具\r\n"查天气, 明天",weather\r\nhello,\r\n', "gbk"),
        ("a.csv", "Cases, December;\n\n QUERY ;Tool (name)\n查天气, 明天;weather\n;\nhello\n", "utf-8-sig"),
        ("a.txt", "Query\tTool\r查天气, 明天\tweather\rQuery\tTool\rhello\t\r", "utf-16"),
        ("a.csv", "sep=|\nrequest|expected||\n查天气, 明天|weather||\nhello|||\n", "utf-8"),
        (
            "a.json",
            '{"cases": [{"Query": "查天气, 明天", "Tool": "weather"}, {"Query": "hello", "Tool": NaN}]}',
            "utf-8",
        ),
        ("a.json", '{"query": "查天气, 明天", "tool": "weather"}\n\n{"query": "hello"}\n', "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read(tmp_path / name) == CLEAN


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About these cases", "December"])
    sheet = book.create_sheet()
    for row in (["Title"], [], [None, "问题", "工具", "备注"], [None, "查天气, 明天", "weather", 3], [None, "hello"]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    first, second = read_rows(tmp_path / "a.xlsx", COLUMNS)
    assert (first.number, first.values, second.number) == (4, CLEAN[0] | {"备注": 3}, 5)


def test_the_header_is_found_with_no_known_column(tmp_path):
    (tmp_path / "a.csv").write_text("Export\nsku;price\nA;1,5\nB;2,5\n")
    assert [(row.text("sku"), row.as_number("price")) for row in read_rows(tmp_path / "a.csv")] == [
        ("A", 1.5),
        ("B", 2.5),
    ]


@pytest.mark.parametrize(
    ("name", "text", "numbers"),
    [
        ("a.csv", 'query,tool\na,x\nb,c,x\n"open,x\nd,x\n', [3, 4]),
        ("a.jsonl", '{"query":"a","tool":"x"}\n{"query":\n7\n{"query":"d","tool":"x"}', [2, 3]),
    ],
)
def test_a_bad_row_is_reported_by_number_and_the_rest_is_kept(tmp_path, name, text, numbers):
    (tmp_path / name).write_text(text)
    bad = []
    assert [row["request"] for row in read(tmp_path / name, bad=bad)] == ["a", "d"]
    assert [row.number for row in bad] == numbers
    with pytest.raises(UsageError, match=f"row {numbers[0]}: "):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "query,label\na,b", 'no "expected" column. Its columns: "request", "label"'),
        ("a.json", '[{"query": "a"}]', 'no "expected" column'),
        ("a.json", "[" * 200 + "]" * 200, "nested more than 100"),
        ("a.json", '[{"query": "a",}]', "not valid JSON"),
        ("a.xlsx", "query,tool", "not a readable xlsx"),
        ("a.xls", "", "Save it as xlsx"),
    ],
    ids=range(6),
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=cause):
        read(tmp_path / name)


def test_a_workbook_that_expands_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(grids, "MAX_EXPANDED_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", "0" * 2**22)
    with pytest.raises(UsageError, match="expands to 4 MB"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_is_written_reads_back(tmp_path, suffix):
    rows = [{"request": text, "expected": None} for text in ("=1+1", "'=x", "@a", "-5", '="a"', 'a "b"\n中,文')]
    assert read(write_table(pd.DataFrame(rows), tmp_path / f"out{suffix}")) == rows


def test_a_formula_stays_text(tmp_path):
    rows = [{"=head": "=1+1", "n": -5, "nested": {"a": 1}}]
    assert write_table(rows, tmp_path / "a.csv").read_text("utf-8-sig").splitlines() == [
        "'=head,n,nested",
        '\'=1+1,-5,"{""a"":1}"',
    ]
    sheet = openpyxl.load_workbook(write_table(rows, tmp_path / "a.xlsx")).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [("=head", "s"), ("=1+1", "s")]


def test_importing_tables_leaves_pandas_out():
    code = "import sys, workbench.tables.read, workbench.tables.write; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
