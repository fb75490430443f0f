import json

import pandas as pd
import pytest

from tests.support.servers.launch import plain


@pytest.mark.filterwarnings("ignore:The evidence is thin")
def test_cases_follow_a_replaced_tool_and_leave_a_retired_one(bench, tmp_path):
    names = {"total": "Sum an order.", "sum_order": "Sum an order.", "fax": "Send a fax."}
    tools = [{"name": name, "description": text, "annotations": {"readOnlyHint": True}} for name, text in names.items()]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    wb = bench({"shop": plain("--only", "--catalog", str(tmp_path / "tools.json"))})
    cases = pd.DataFrame({"request": ["Sum my order", "Fax this"], "expected": ["total", "shop.fax"]})
    wb.retire("shop.fax")
    rollout = wb.replace("shop.total", "shop.sum_order")
    while rollout.stage != "observing":
        rollout.advance()
    run = wb.evaluate(cases)
    assert run.to_frame()[["expected", "correct"]].to_numpy().tolist() == [[["shop.sum_order"], True]]
    assert "Relabelled" in run.notes[0] and "Left out" in run.notes[1]
