import json

import pytest

from tests.support.model_server import Say
from workbench import WorkbenchError

TOOLS = {"get_order": "Look up an order.", "get_shipment": "Returns the carrier record."}
CASES = [{"request": f"Track parcel {n} of my order", "expected": "get_shipment"} for n in range(100, 116)]
CASES += [{"request": f"Look up order {n}", "expected": "get_order"} for n in range(200, 204)]


def test_with_no_model_the_missing_words_are_shown(wb):
    run = wb.evaluate(CASES, TOOLS)
    assert run.missing_words().iloc[0].tolist() == ["get_shipment", 16, ["track", "parcel", "order"]]
    assert "track, parcel, order" in run._repr_html_()
    with pytest.raises(WorkbenchError, match="missing_words"):
        wb.improve_descriptions(run, "local")


def test_the_search_keeps_what_helps_and_proves_it_on_cases_that_the_model_never_saw(wb, server):
    def write(asked):
        about = json.loads(asked.request)
        better = "Track the parcel of an order." if about["tried"] else "Gives a record."
        return Say(json.dumps({"description": better}) if about["missed"] else "No idea.")

    server.script(write)
    found = wb.improve_descriptions(wb.evaluate(CASES, TOOLS), "openai:test")
    assert found.descriptions == {"get_shipment": "Track the parcel of an order."}
    assert found.patch.endswith("-Returns the carrier record.\n+Track the parcel of an order.\n")
    assert (found.comparison.outcome, found.comparison.cases) == ("improved", 10)
    sent = "".join(each.request for each in server.requests)
    assert not any(new.case.request in sent for _, new in found.comparison.pairs)
    page = found._repr_html_()
    assert "No description for get_order" in page and "They helped on the unseen" in page and "the gate" not in page
    assert len(wb.evaluations().runs) == 1
