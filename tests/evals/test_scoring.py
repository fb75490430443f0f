import json
import random

import numpy as np
import pytest
from sklearn.metrics import ndcg_score, precision_recall_fscore_support

from tests.evals.samples import MAIL, MONEY, TOOLS, WEATHER, judged, numbered, slipping
from workbench import WorkbenchError

PARIS, ROME = ({"name": "get_weather", "arguments": {"city": city}} for city in ("Paris", "Rome"))


@pytest.mark.parametrize(
    ("case", "calls", "verdict"),
    [
        ({"expected": []}, [], (True, True)),
        ({"expected": []}, [MAIL], (False, False)),
        ({"expected": [MAIL, WEATHER]}, [WEATHER, MAIL], (True, True)),
        ({"expected": [MAIL, WEATHER]}, [MAIL], (False, False)),
        ({"expected": [MAIL]}, [MAIL, MAIL], (False, False)),
        ({"expected": [MAIL], "alternatives": [MONEY, [WEATHER, MONEY]]}, [MONEY, WEATHER], (True, True)),
        ({"expected": [MAIL], "alternatives": [[]]}, [], (True, True)),
        ({"expected": [MAIL], "alternatives": "none"}, [], (True, True)),
        ({"expected": [MAIL]}, ["invented"], (False, False)),
        ({"expected": [PARIS, ROME]}, [ROME, PARIS], (True, True)),
        ({"expected": [PARIS, ROME]}, [PARIS, PARIS], (True, False)),
        ({"expected": [WEATHER, PARIS]}, [PARIS, ROME], (True, True)),
        ({"expected": WEATHER, "arguments": {"days": 1}}, [PARIS], (True, True)),
        ({"expected": WEATHER, "arguments": {"days": 2}}, [(WEATHER, {"days": 2.0})], (True, True)),
        ({"expected": WEATHER, "arguments": {"days": 2}}, [(WEATHER, {"days": "2"})], (True, False)),
        ({"expected": WEATHER, "arguments": {"days": 1}}, [(WEATHER, {"days": True})], (True, False)),
        ({"expected": WEATHER, "arguments": {"city": "-1.5"}}, [(WEATHER, {"city": "15"})], (True, False)),
        ({"expected": [PARIS]}, [(WEATHER, {"city": "Paris", "colour": "red"})], (True, False)),
    ],
)
def test_verdicts(wb, case, calls, verdict):
    row = judged(wb, case, calls)
    assert (row.correct, row.exact) == verdict


def test_rates_and_slices(wb):
    answers = {"天气": WEATHER, "Rain?": None, "Mail": [MAIL, MONEY], "Hello": MAIL, "Bye": []}
    labels = [WEATHER, WEATHER, MAIL, None, None]
    cases = [
        {"request": request, "expected": label, "tags": "tool" if label else "chat"}
        for request, label in zip(answers, labels, strict=True)
    ]
    run = wb.evaluate(cases, TOOLS, selector=lambda request, tools: answers[request])
    wanted = {"accuracy": 0.4, "extra_calls": 2, "missing_calls": 1, "false_trigger_rate": 0.5}
    assert run.metrics.items() >= (wanted | {"missed_trigger_rate": 1 / 3}).items()
    assert run.by_slice().set_index("value").accuracy.to_dict() == {"en": 0.25, "zh": 1, "chat": 0.5, "tool": 1 / 3}
    assert set(run.confusion().mistakes) == {(WEATHER, "(no tool)"), ("(no tool)", MAIL), ("(no tool)", MONEY)}


def test_ranking_and_per_tool_figures_agree_with_scikit_learn(wb):
    rng, names = random.Random(4), [f"t{n}" for n in range(20)]
    rankings = [rng.sample(names, 20) for _ in range(120)]
    labels = [rng.sample(ranking[:8], 1 + n % 2) for n, ranking in enumerate(rankings)]
    cases = [{"id": n, "request": f"Request {n}", "expected": label} for n, label in enumerate(labels)]
    said = [{"id": n, "calls": ranking[:2], "ranking": ranking} for n, ranking in enumerate(rankings)]
    run = wb.evaluate(cases, names, predictions=said)

    truth = np.array([[name in label for name in names] for label in labels])
    places = np.array([[ranking.index(name) for name in names] for ranking in rankings])
    assert run.metrics["ndcg_at_5"] == pytest.approx(ndcg_score(truth, -places, k=5))
    first = np.where(truth, places, 99).min(axis=1)
    assert (run.metrics["mrr"], run.metrics["top_3"]) == pytest.approx((np.mean(1 / (first + 1)), np.mean(first < 3)))
    precision, recall, *_ = precision_recall_fscore_support(truth, places < 2, zero_division=np.nan)
    by_tool = run.by_tool().set_index("tool").loc[names]
    np.testing.assert_allclose(by_tool[["precision", "recall"]].to_numpy(float), np.column_stack([precision, recall]))


def test_errors_are_neither_right_nor_wrong(wb):
    run = wb.evaluate(numbered(10), TOOLS, selector=slipping(wrong={0, 1}, failing={8, 9}))
    assert (run.metrics["cases"], run.metrics["errors"], run.metrics["accuracy"]) == (10, 2, 0.75)
    frame = run.to_frame()
    assert frame.correct.isna().tolist() == frame.error.notna().tolist() == [False] * 8 + [True] * 2
    assert "2 errors" in repr(run) and "ConnectionError: no route" in run._repr_html_()


def test_stability_over_repeats(wb):
    asked = []

    def wavering(request, tools):
        asked.append(request)
        return MAIL if request.endswith("0") and asked.count(request) == 2 else WEATHER

    metrics = wb.evaluate(numbered(4), TOOLS, selector=wavering, repeats=3).metrics
    assert (len(asked), metrics["cases"], metrics["accuracy"], metrics["stability"]) == (12, 4, 1, 0.75)


def test_predictions_that_are_absent_or_failed_are_errors(wb, tmp_path):
    lines = [
        {"id": "c0", "calls": [{"name": "get_weather", "arguments": {}}]},
        {"id": "c1", "error": "429"},
        {"id": "c2", "calls": []},
        {"id": "other", "calls": []},
    ]
    (tmp_path / "said.jsonl").write_text("\n".join(map(json.dumps, lines)))
    run = wb.evaluate(numbered(4), TOOLS, predictions=tmp_path / "said.jsonl")
    assert (run.metrics["errors"], run.metrics["accuracy"]) == (2, 0.5)
    assert '"other"' in run.notes[0]
    with pytest.raises(WorkbenchError, match='no id such as "other"'):
        wb.evaluate(numbered(4), TOOLS, predictions=lines[-1:])


@pytest.mark.parametrize(
    ("arguments", "exact"),
    [
        ({"city": "new-york", "radius": 5}, True),
        ({"city": "NYC", "radius": 5.0, "unit": "km"}, True),
        ({"city": "NYC", "radius": 5.0, "stops": ["a b", "C"]}, True),
        ({"city": "NYC", "radius": 5.0, "stops": ["C", "a b"]}, False),
        ({"city": "NYC", "radius": "5"}, False),
        ({"city": "NYC", "radius": 5.001}, False),
        ({"city": "NYC"}, False),
        ({"city": "NYC", "radius": 5.0, "depth": 1}, False),
    ],
)
def test_bfcl_files_are_judged_by_bfcl_rules(wb, tmp_path, arguments, exact):
    types = {"city": "string", "radius": "float", "unit": "string", "stops": "array"}
    schema = {"type": "dict", "properties": {k: {"type": v} for k, v in types.items()}, "required": ["city"]}
    function = {"name": "map.near", "description": "Places nearby.", "parameters": schema}
    question = {"id": "simple_0", "question": [[{"role": "user", "content": "Near NYC"}]], "function": [function]}
    truth = {"city": ["New York", "NYC"], "radius": [5.0], "unit": ["km", ""], "stops": [["A B", "c"], ""]}
    (tmp_path / "BFCL_v4_simple.json").write_text(json.dumps(question))
    (tmp_path / "possible_answer").mkdir()
    answer = {"id": "simple_0", "ground_truth": [{"map.near": truth}]}
    (tmp_path / "possible_answer" / "BFCL_v4_simple.json").write_text(json.dumps(answer))
    said = [{"id": "simple_0", "calls": [{"name": "map.near", "arguments": arguments}]}]
    row = wb.evaluate(tmp_path / "BFCL_v4_simple.json", predictions=said).to_frame().iloc[0]
    assert (row.correct, row.exact) == (True, exact)


@pytest.mark.parametrize("name", ["weather__get_weather", "mcp__weather__get_weather"])
def test_a_name_as_hosts_spell_it_is_the_same_tool(wb, name):
    assert judged(wb, {"expected": "get_weather"}, [name]).correct
    assert judged(wb, {"expected": name}, ["get_weather"]).correct
