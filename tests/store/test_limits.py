"""Input past a stated limit is refused in a process whose memory is capped, before much of it is read."""

import gzip
import json
import subprocess
import sys
import zipfile

import pytest

from tests.support.servers.launch import plain

MB = 2**20
SCRIPT = """
import json, resource, sys, psutil
from pathlib import Path
from workbench import Workbench, WorkbenchError
from workbench.tables.read import read_rows

wb = Workbench(".", {"mcpServers": json.loads(sys.argv[1])})
wb.steps(), wb.tools
deep = {}
for _ in range(100_000):
    deep = {"a": deep}
resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 400 * 2**20,) * 2)
said = {}
for attempt in sys.argv[2:]:
    try:
        said[attempt] = str(eval(attempt))
    except WorkbenchError as error:
        said[attempt] = str(error)
wb.close()
print(json.dumps(said))
"""
REFUSALS = {
    "wb.import_traces('line.gz')": "limit of 64 MB",
    "wb.import_traces('document.gz')": "limit of 64 MB",
    "wb.import_traces('sparse.jsonl')": "limit of 64 MB",
    "wb.import_traces('deep.json')": "nested too deeply",
    "wb.import_traces('sparse.html')": "limit of 512 MB",
    "wb.import_traces('bomb.docx')": "unpacks to more than",
    "list(read_rows(Path('sparse.csv')))": "the limit is 256 MB",
    "list(read_rows(Path('bomb.xlsx')))": "512 MB",
    "list(read_rows(Path('deep.json')))": "nested",
    "wb.connect('sparse.jsonl')": "the limit is 16 MB",
    "wb.call('kit.echo', deep).error": "at most 100 levels",
    "wb.call('kit.echo', {'text': 'x' * 32_000_001}).error": "at most 32,000,000",
    "wb.call('flood.echo', timeout=60).error": "64 MB",
    "wb.servers.set_index('name').error['endless']": "1,000 pages",
}
FLOOD = """
import runpy, sys, builtins
def flooding(*words, **options):
    while '"content"' in words[0]:
        sys.stdout.write("x" * 2**20)
    sys.stdout.write(words[0] + "\\n"), sys.stdout.flush()
builtins.print = flooding
runpy.run_path(sys.argv.pop(), run_name="__main__")
"""


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    home = tmp_path_factory.mktemp("limits")
    block = gzip.compress(b"x" * 16 * MB)
    (home / "line.gz").write_bytes(block * 256)
    (home / "document.gz").write_bytes(gzip.compress(b'[{"tool": "') + block * 256)
    (home / "deep.json").write_text('[{"tool":"a","params":' + "[" * 10**6 + "]" * 10**6 + "}]")
    for name in ("sparse.jsonl", "sparse.html", "sparse.csv"):
        with (home / name).open("wb") as file:
            file.truncate(4096 * MB)
    with zipfile.ZipFile(home / "bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("workbench/trail.jsonl", bytes(MB))
        archive.infolist()[0].file_size = 2000 * MB
    (home / "bomb.xlsx").write_bytes((home / "bomb.docx").read_bytes())
    flood = {"command": sys.executable, "args": ["-S", "-c", FLOOD, plain()["args"][1]]}
    servers = {"kit": plain(), "flood": flood, "endless": plain("--endless")}
    command = [sys.executable, "-c", SCRIPT, json.dumps(servers), *REFUSALS]
    ran = subprocess.run(command, cwd=home, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr[-3000:]
    return json.loads(ran.stdout)


@pytest.mark.parametrize("attempt", REFUSALS)
def test_the_refusal_names_the_limit(said, attempt):
    assert REFUSALS[attempt] in said[attempt]
