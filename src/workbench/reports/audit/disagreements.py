"""Where people disagree, and how far they agree."""

from __future__ import annotations

from math import isnan

from workbench.core.rates import counted
from workbench.core.terms import term
from workbench.problems.agreement import agreement
from workbench.problems.disagreements import Disagreement, disagreements
from workbench.reports.audit.parts import Recommendation, Section, Urgency, Week
from workbench.store.conversations import Conversations
from workbench.ui import kit
from workbench.ui.kit import el

_MOST_LISTED = 10


def reviewers(week: Week) -> list[Section]:
    """Nothing where no two people have rated the same thing. A disagreement of an earlier week stays until settled."""
    say, (start, end) = week.say, week.period.bounds
    # Asking for the problems brings the conversations' summaries up to date.
    _ = week.problems
    found = disagreements(week.store, week.among(None, end))
    pairs = agreement(week.store, week.among(start, end), people_only=True).to_dict("records")
    if not (found or pairs):
        return []
    findings = sum(each.about == "finding" for each in found)
    conversations = len(found) - findings
    kinds = ((findings, "finding", "项发现", "%findings"), (conversations, "conversation", "个对话", "%problems"))
    what = say(
        " and ".join(counted(count, noun) for count, noun, *_ in kinds if count),
        "和 ".join(f"{count:,} {noun}" for count, _, noun, _ in kinds if count),
    )
    where = say.listed([f"{magic} --disputed" for count, *_, magic in kinds if count])
    line = say(f"People disagree on {what}.", f"评审人对 {what}意见不一致。")
    settled = say("No disagreement is left to settle.", "没有待裁定的分歧。")
    rates = [
        [
            say.listed([pair["first"], pair["second"]]),
            say.rate(round(pair["agreement"] * pair["cases"]), pair["cases"]),
            "–" if isnan(pair["kappa"]) else f"{pair['kappa']:.2f}",
        ]
        for pair in pairs
    ]
    rows = [_row(week, each) for each in found[:_MOST_LISTED]]
    body = [
        bool(rows)
        and kit.table(rows, say.columns("About|Who said what|Read it", "对象|各方意见|查看"), total=len(found)),
        bool(rates) and kit.table(rates, say.columns("Rated by both|They agree on|Kappa", "评审人|一致率|Kappa")),
    ]
    text = say(f"Settle the disagreement on {what}: {where}.", f"裁定 {what}的分歧：{where}。")
    actions = [Recommendation(Urgency.THIS_WEEK, text)] * bool(found)
    return [Section("disagreements", say("Disagreements", "分歧"), line if found else settled, body, actions)]


def _row(week: Week, found: Disagreement) -> list[object]:
    said = [
        el(
            "div",
            el("b", person),
            " ",
            term(word, week.say.language),
            " ",
            kit.muted(kit.shorten(found.notes.get(person, ""), 120)),
        )
        for person, word in found.said.items()
    ]
    if found.about == "finding":
        link = week.links.to([found.trace_id])
    else:
        link = week.links.to_conversation(Conversations(week.store).get(found.id))
    return [kit.shorten(found.summary, 160), kit.join(said), link]
