"""The public sets that the routing benchmarks share. docs/benchmarks/routing.md names their sources."""

import json
import tempfile
from typing import NamedTuple

import pandas as pd

from workbench import Workbench
from workbench.evals.case_files import read_cases
from workbench.evals.catalog_files import read_catalog
from workbench.store.traffic import successful_requests

#: The weights are fitted on ToolE's first requests, and the others are kept for testing.
TOOLE_FITTED = 2_000
FOLDS = 5


class Batch(NamedTuple):
    """Cases that share a router. Each is a request, the bare names of its tools, and its fold."""

    tools: list
    cases: list
    examples: list = ()


def lines(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def numbered(cases):
    return [(request, expected, number % FOLDS) for number, (request, expected) in enumerate(cases)]


def toole(data, examples=False):
    def read(name):
        return [(request, [tool]) for request, tool in pd.read_csv(data / f"toole/{name}.csv").to_numpy()]

    tools = list(read_catalog(data / "toole/tools.json"))
    return [Batch(tools, numbered(read("cases")[:TOOLE_FITTED]), read("examples") if examples else ())]


def toole_pairs(data):
    cases = json.loads((data / "toole/two_tool_cases.json").read_text("utf-8"))
    return [Batch(list(read_catalog(data / "toole/tools.json")), numbered((c["query"], c["tool"]) for c in cases))]


def pooled(folder):
    cases = numbered((case["request"], case["expected"]) for case in lines(folder / "cases.jsonl"))
    return [Batch(list(read_catalog(folder / "tools.json")), cases)]


def bfcl(data, name):
    """Each case has its own few tools. Those that When2Call was made from are left out, since it is the test."""
    taken = {case["request"].strip() for case in lines(data / "when2call/cases.jsonl")}
    cases = [c for c in read_cases(data / f"bfcl/BFCL_v4_{name}.json") if c.tools and c.request.strip() not in taken]
    listed = numbered((case.request, [label.tool for label in case.expected]) for case in cases)
    return [Batch(list(case.tools), [own]) for case, own in zip(cases, listed, strict=True)]


def livemcp_traffic(data):
    """Each fold's tasks, with what Claude's successful runs of the other folds' tasks teach."""
    ((tools, cases, _),) = pooled(data / "livemcp")
    tasks = [case["id"] for case in lines(data / "livemcp/cases.jsonl")]
    taught, _ = _traffic(data / "runs/mcp.jsonl", "task_success", tools, tasks)
    return [Batch(tools, cases[fold::FOLDS], taught[fold]) for fold in range(FOLDS)]


def airline_traffic(data):
    """The turns of GPT-4o's successful conversations, with what those of the other folds' tasks teach."""
    tools = list(read_catalog(data / "runs/airline_tools.json"))
    taught, own = _traffic(data / "runs/airline.json", "reward", tools)
    return [Batch(tools, [(*turn, fold) for turn in own[fold]], taught[fold]) for fold in range(FOLDS)]


def _traffic(file, outcome, tools, tasks=None):
    """For each fold of tasks: the examples from all the others, and its own."""
    with tempfile.TemporaryDirectory() as home, Workbench(home) as wb:
        wb.import_traces(file, outcome=outcome)
        task_of = {row.id: row.metadata["task_id"] for row in wb.conversations().itertuples()}
        tasks, store = tasks or sorted(set(task_of.values())), wb._services.store
        folds = [{key for key, task in task_of.items() if task in tasks[fold::FOLDS]} for fold in range(FOLDS)]
        taught = [successful_requests(store, tools, without=fold) for fold in folds]
        return taught, [successful_requests(store, tools, without=task_of.keys() - fold) for fold in folds]
