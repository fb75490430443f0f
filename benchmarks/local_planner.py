"""How the local planner does on BFCL, When2Call and the packs' cases, beside the router that it starts from.

    python benchmarks/local_planner.py --data DIR

DIR holds bfcl/ and when2call/. The planner's rules were written on BFCL's cases in even places, so those in odd places
are scored.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

import pandas as pd

import workbench
from workbench import Workbench
from workbench.evals import bfcl_rules


def arguments(results):
    """Of the labelled values, where the tool was right: how many were read rightly, wrongly, and not at all."""
    tally = Counter(right=0, wrong=0, unread=0)
    for result in results:
        for label, call in zip(result.nearest, result.answer.calls, strict=True) if result.correct else ():
            declared = result.case.tools[call.name].input_schema["properties"]
            for name, values in label.arguments.items():
                if name in call.arguments:
                    given, schema = {name: call.arguments[name]}, {"properties": declared}
                    tally["wrong" if bfcl_rules.fault(given, {name: values}, schema) else "right"] += 1
                elif "" not in values:
                    tally["unread"] += 1
    return ", ".join(f"{count} {word}" for word, count in tally.items())


def complete(call, tools):
    return call.arguments.keys() >= set(tools[call.name].input_schema.get("required", ()))


def compare(wb, name, cases, part=slice(None)):
    runs = (wb.evaluate(cases, progress=False, **way) for way in ({"selector": "hybrid"}, {"model": "local"}))
    router, local = (run.results[part] for run in runs)
    for kind, wanted in (("right tool", True), ("false triggers", False)):
        pairs = [pair for pair in zip(router, local, strict=True) if bool(pair[0].case.expected) == wanted]
        if pairs:
            shares = (sum(each.correct == wanted for each in side) / len(side) for side in zip(*pairs, strict=True))
            print(f"{name:18}{kind:16}{len(pairs):6}", *(f"{share:7.3f}" for share in shares), flush=True)
    if idle := [result for result in local if not result.case.expected]:
        sent = sum(any(complete(call, each.case.offered(wb.tools)) for call in each.answer.calls) for each in idle)
        print(f"{'':18}with every required argument, so that a call would be made: {sent / len(idle):.3f}")
    return local


def when2call(wb, cases):
    for way in ({"selector": "hybrid"}, {"model": "local"}):
        tagged = {}
        for result in wb.evaluate(cases, progress=False, **way).results:
            tagged.setdefault(result.case.tags[0], []).append(result)
        kept, abstained = (mean(each.correct for each in tagged[tag]) for tag in ("tool_call", "cannot_answer"))
        print(
            f"when2call {way}: calls kept {kept:.3f}, abstains {abstained:.3f}, balanced {(kept + abstained) / 2:.3f}"
        )
    for tag, results in tagged.items():
        sent = sum(any(complete(call, each.case.offered(wb.tools)) for call in each.answer.calls) for each in results)
        print(f"{'':18}{tag}: {sent} of {len(results)} would be called without a question")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--home", help="a demo workspace that keeps the tools' vectors between runs")
    options = parser.parse_args()
    print(f"{'':35}cases  router   local")
    with tempfile.TemporaryDirectory() as scratch, Workbench.demo(options.home or scratch) as wb:
        for name in ("simple_python", "live_multiple", "live_irrelevance"):
            results = compare(wb, name, options.data / f"bfcl/BFCL_v4_{name}.json", slice(1, None, 2))
            if name != "live_irrelevance":
                exact = sum(result.exact for result in results) / len(results)
                print(f"{'':18}whole call right {exact:.3f}; values: {arguments(results)}")
        when2call(wb, options.data / "when2call/cases.jsonl")
        files = sorted((Path(workbench.__file__).parent / "packs").glob("*/cases.jsonl"))
        cases = pd.concat(pd.read_json(file, lines=True) for file in files)
        compare(wb, "the packs", cases.drop(columns="id", errors="ignore"))


if __name__ == "__main__":
    main()
