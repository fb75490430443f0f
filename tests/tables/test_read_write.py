import json
import subprocess
import sys
from datetime import date

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.core.errors import UsageError
from workbench.tables.read import SUFFIXES, read_rows
from workbench.tables.records import parse_json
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
        ("a.csv", '```csv\nquery,tool\n"查天气, 明天",weather\nhello,\n```\n', "utf-8"),
        ("a.txt", '```\n[ {"query": "查天气, 明天", "tool": "weather",}, // 一\n{"query": "hello"},]\n```', "gbk"),
        ("a.jsonl", '// Cases\n{"query": "查天气, 明天", "tool": "weather"}\n# More\n{"query": "hello",}', "utf-8"),
    ],
    ids=range(9),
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
        ("a.json", '[{"query"： "a"}]', "not valid JSON.* the ： there"),
        ("a.xlsx", "query,tool", "not a readable xlsx"),
        ("a.xls", "", "Save it as xlsx"),
    ],
    ids=range(6),
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(UsageError, match=cause):
        read(tmp_path / name)


def test_a_merged_cell_is_the_value_of_each_of_its_rows_and_a_date_has_no_time(tmp_path):
    book = openpyxl.Workbook()
    for row in (["query", "tool"], ["a", "weather"], ["b"], [date(2026, 12, 21)]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "a.xlsx")
    rows = [(row.text("query"), row.get("tool")) for row in read_rows(tmp_path / "a.xlsx")]
    assert rows == [("a", "weather"), ("b", "weather"), ("2026-12-21", None)]


@pytest.mark.parametrize(
    ("others", "month"), [("21/12/2026", 2), ("12/21/2026 9:30", 1), ("21/12/2026\n12/21/2026", None), ("", None)]
)
def test_the_rest_of_a_column_settles_whether_the_day_comes_first(tmp_path, others, month):
    (tmp_path / "a.csv").write_text(f"day\n01/02/2026\n{others}")
    row = next(read_rows(tmp_path / "a.csv", required=["day"]))
    if month:
        assert row.as_day("day").month == month
    else:
        with pytest.raises(UsageError, match=r"row 2: day: .* the day or the month first"):
            row.as_day("day")


def test_a_point_is_not_taken_for_a_decimal_in_a_column_of_decimal_commas(tmp_path):
    (tmp_path / "a.tsv").write_text("price\tweight\n1.200\t1.200\n19,99\t2.5\n")
    row = next(read_rows(tmp_path / "a.tsv"))
    assert row.as_number("weight") == 1.2
    with pytest.raises(UsageError, match="thousands or a decimal"):
        row.as_number("price")


@pytest.mark.parametrize(("last", "rows"), [("合计：,5.5", 2), ("Total,4", 3), ("Total,5.5\nC,0", 4), ("C,5.5", 3)])
def test_a_last_row_is_left_out_only_if_it_says_total_and_is_one(tmp_path, last, rows):
    (tmp_path / "a.csv").write_text(f"sku,price\nA,2\nB,3.5\n{last}\n", "utf-8")
    assert len(list(read_rows(tmp_path / "a.csv"))) == rows


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('a/*,]}"\\\n`#')))
def test_comments_and_commas_go_and_no_text_changes(texts):
    written = "/* a */ [" + "".join(f'{json.dumps(text)}, // "b",]\n' for text in texts) + "]"
    assert parse_json(written) == texts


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


def test_a_written_table_is_read_back_though_its_cells_hold_another_separator(tmp_path):
    rows = [{"key": "a", "said": "Sent; no answer.\nSent; no answer.", "more": None}] * 3
    rows += [{"key": "b", "said": "Done", "more": "yes"}] * 2
    write_table(rows, path := tmp_path / "out.csv")
    assert [{name: row.get(name) for name in rows[0]} for row in read_rows(path, {}, [])] == rows
