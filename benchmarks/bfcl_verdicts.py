"""How often the scorer agrees with BFCL's own checker.

    python benchmarks/bfcl_verdicts.py --data DIR

DIR/bfcl holds the questions, possible_answer/, and for each set predictions/SET.jsonl and verdicts/SET.json.
"""

import argparse
import json
import tempfile
from pathlib import Path

from workbench import Workbench


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    folder = parser.parse_args().data / "bfcl"
    with tempfile.TemporaryDirectory() as home, Workbench(home) as wb:
        for path in sorted((folder / "verdicts").glob("*.json")):
            theirs = json.loads(path.read_text())
            run = wb.evaluate(
                folder / f"BFCL_v4_{path.stem}.json", predictions=folder / "predictions" / f"{path.stem}.jsonl"
            )
            ours = run.to_frame().set_index("id")["exact"].dropna().to_dict()
            differing = [case for case, verdict in theirs.items() if ours.get(case) != verdict]
            print(f"{path.stem:20}{len(theirs) - len(differing):5} of {len(theirs):4} agree", *differing)


if __name__ == "__main__":
    main()
