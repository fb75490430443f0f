import pytest

from tests.evals.samples import TOOLS, number_of, numbered, slipping
from tests.support.model_server import Say
from workbench import WorkbenchError


def test_runs_are_ranked_on_the_cases_that_all_scored(wb, server):
    server.script(lambda asked: Say(calls=[("get_weather", {})] * (number_of(asked.request) != 1)))
    model = wb.evaluate(numbered(21), TOOLS, model="openai:test")
    poor, best = (wb.evaluate(numbered(21), TOOLS, selector=slipping(wrong, [20])) for wrong in (range(10), ()))
    board = wb.leaderboard([poor, model.id, best])
    frame = board.to_frame()
    assert frame["id"].tolist() == [best.id, model.id, poor.id]
    assert frame["delta"].tolist() == [0, -0.05, -0.5]
    assert frame["verdict"].tolist() == ["best", "not clearly worse", "worse"]
    assert frame["errors"].tolist() == [1, 0, 1]
    assert frame["cost"][1] == pytest.approx(model.metrics["cost"] / 21 * 1000, rel=0.1)
    assert "for an error or for not being in every run: 1 case" in board.notes[0]
    assert "leads, but openai:test is not clearly worse" in board._repr_html_()
    assert wb.leaderboard().to_frame()["id"].tolist() == [best.id, model.id]
    with pytest.raises(WorkbenchError, match="at least two"):
        wb.leaderboard([best])


def test_priced_models_are_charted_against_their_cost(bench, server):
    wb = bench({}, server.toml + "[prices.test]\ninput = 3\noutput = 15\n[prices.small]\ninput = 1\noutput = 1\n")
    server.script(lambda asked: Say(calls=[("get_weather", {})]))
    board = wb.leaderboard([wb.evaluate(numbered(3), TOOLS, model=name) for name in ("openai:test", "openai:small")])
    assert board.conclusion == "openai:test ties with openai:small, which is cheaper"
    assert "Cost of 1,000 cases" in board._repr_html_()
