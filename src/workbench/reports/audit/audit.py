"""A week's audit, read from the store alone."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

from workbench.core.errors import UsageError, did_you_mean
from workbench.reports.audit import (
    accuracy,
    approvals,
    conversations,
    cost,
    detections,
    disagreements,
    integrity,
    problems,
    snapshots,
    tools,
    usage,
)
from workbench.reports.audit.parts import Recommendation, Section, Urgency, Week
from workbench.tables.write import replacing
from workbench.ui import kit
from workbench.ui.kit import el
from workbench.ui.problems.problem_view import STYLES
from workbench.ui.traces.conversation_view import agent_name

_MOST_ACTIONS = 10
_WRITERS: dict[str, Callable[[Week], Section | list[Section]]] = {
    "conversations": conversations.conversations,
    "problems": problems.problems,
    "usage": usage.usage,
    "checkup": tools.checkup,
    "catalog": tools.catalog,
    "accuracy": accuracy.accuracy,
    "cost": cost.cost,
    "rollouts": tools.rollouts,
    "approvals": approvals.approvals,
    "detections": detections.detections,
    # Released notebooks ask for each section by its name, so a new one comes with an old one.
    "backlog": lambda week: [detections.backlog(week), *disagreements.reviewers(week)],
    "servers": snapshots.snapshots,
    "claims": detections.claims,
    "integrity": integrity.integrity,
}


@dataclass(frozen=True)
class Shown:
    """A part of the audit, as a notebook displays it."""

    text: str
    html: kit.Markup

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return kit.view(self.html, styles=(*STYLES, "audit.css"))


class Audit:
    """Show ``summary()``, each ``section(name)`` and ``traces()``, or ``save`` them all as one page."""

    def __init__(self, week: Week, folder: Path) -> None:
        self._week, self._folder = week, folder

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return Shown("", kit.join(part.html for part in self._whole()))._repr_html_()

    def summary(self) -> Shown:
        """Page one: how the agents did, what changed, the top problems, and what else to do."""
        week, say = self._week, self._week.say
        sections = [section for group in self._sections.values() for section in group]
        first, *others = [section for section in sections if section.leads]
        ranked = sorted(
            ((action, section) for section in sections for action in section.actions), key=lambda pair: pair[0].urgency
        )
        wrong, chores = ([pair for pair in ranked if pair[0].is_problem is kind] for kind in (True, False))
        changes = [change for section in sections for change in section.changes]
        days = week.period.days
        title = say("Weekly audit", "每周审计") if week.period.unit == "week" else say("Daily audit", "每日审计")
        only = agent_name(week.agent, week.version, say) if week.agent else week.version
        heading = el(
            "p",
            kit.muted(" – ".join(dict.fromkeys(map(str, (days[0], days[-1])))), f" · {week.period.zone.key}"),
            " ",
            not week.period.over and kit.badge(say(f"{week.period.unit} so far", "尚未结束"), "info"),
            " ",
            bool(week.calls["sample"].any()) and kit.badge(say("sample data", "示例数据")),
        )
        html = kit.join(
            el("h1", f"{title} {week.period.label}"),
            heading,
            only
            and kit.notice(
                say(
                    f"Conversations, calls, cost and approvals are those of {only} alone. The rest is everyone's.",
                    f"对话、调用、成本和审批仅统计 {only}，其余部分涵盖整个工作区。",
                )
            ),
            el("p", first.line, cls="wb-lead"),
            bool(week.agents or len(week.calls)) and kit.tiles(conversations.tile(week), *usage.figures(week)),
            conversations.agents(week),
            bool(changes) and [el("h2", say("What changed", "变化")), el("ul", [el("li", each) for each in changes])],
            bool(week.problems.checked or wrong) and self._top_problems(wrong),
            bool(chores) and [el("h2", say("What to do", "待办事项")), self._listed(chores)],
            not ranked and el("p", say("Nothing needs doing.", "没有需要处理的事项。")),
            bool(others) and [el("h2", say("In brief", "概况")), el("ul", map(_brief, others), cls="wb-brief")],
        )
        listed = [f"{place}. {each.text}" for place, (each, _) in enumerate(ranked[:_MOST_ACTIONS], 1)]
        state = say.sentences(dict.fromkeys([first.line, *changes, *(each.line for each in others)]))
        return Shown("\n".join([state, *listed]), html)

    def section(self, name: str) -> Shown:
        if name not in _WRITERS:
            raise UsageError(f'No section "{name}".{did_you_mean(name, _WRITERS)} There are: {", ".join(_WRITERS)}.')
        sections = self._sections[name]
        return Shown("\n".join(each.line for each in sections), kit.join(map(_drawn, sections)))

    def digest(self, tool: str) -> Shown:
        """What one report tool said about the period, with a title of its own."""
        week, say = self._week, self._week.say
        found = snapshots.snapshots(week, tool)
        nothing = say(
            f"Nothing from {tool} is stored for {week.period.label}. Run the report with --refresh.",
            f"没有 {tool} 在 {week.period.label} 的记录。请加 --refresh 重新生成。",
        )
        parts = [[el("h1", f"{s.title} {week.period.label}"), el("p", s.line, cls="wb-lead"), s.body] for s in found]
        return Shown(" ".join(each.line for each in found) or nothing, kit.join(parts or el("p", nothing)))

    def traces(self) -> Shown:
        """The traces that the sections link to."""
        say, linked = self._week.say, self._sections and list(self._week.links)
        about = say(
            'Open any other with %trace ID or wb.conversation("ID").',
            '其他的可用 %trace ID 或 wb.conversation("ID") 打开。',
        )
        appendix = kit.section(
            say("Linked conversations and traces", "相关对话与轨迹"), el("p", kit.muted(about)), linked
        )
        return Shown("", el("div", appendix, cls="wb-appendix") if linked else kit.Markup())

    def save(self, out: str | PathLike[str] | None = None) -> Path:
        """Write one self-contained page into a folder; by default, the workspace's reports."""
        label, language = self._week.period.label, self._week.say.language
        folder = Path(out).expanduser() if out else self._folder
        parts = ["weekly-audit", label, self._week.agent, self._week.version, language.removeprefix("en")]
        path = folder / (re.sub(r"[^\w-]", "-", "-".join(filter(None, parts))) + ".html")
        folder.mkdir(parents=True, exist_ok=True)
        page = kit.page(f"weekly-audit {label}", kit.Markup(self._repr_html_()), language=language)
        with replacing(path) as draft:
            draft.write_text(page, encoding="utf-8")
        return path

    def _whole(self) -> Iterator[Shown]:
        yield from (self.summary(), *map(self.section, _WRITERS), self.traces())

    @cached_property
    def _sections(self) -> dict[str, list[Section]]:
        written = {name: write(self._week) for name, write in _WRITERS.items()}
        return {name: each if isinstance(each, list) else [each] for name, each in written.items()}

    def _top_problems(self, ranked: list[tuple[Recommendation, Section]]) -> kit.Markup:
        say, found = self._week.say, self._week.problems
        about = [self._sections["problems"][0].line, *(each.sentence(say) for each in found.shared[:1])]
        return kit.join(el("h2", say("Top problems", "主要问题")), el("p", say.sentences(about)), self._listed(ranked))

    def _listed(self, ranked: list[tuple[Recommendation, Section]]) -> kit.Markup:
        advised = [action.advice for action, _ in ranked]
        actions = [self._action(*pair, advised.index(pair[0].advice) == place) for place, pair in enumerate(ranked)]
        first, more = actions[:_MOST_ACTIONS], actions[_MOST_ACTIONS:]
        label = self._week.say(f"{len(more)} more", f"另有 {len(more)} 项")
        return kit.join(
            bool(first) and el("ol", first, cls="wb-actions"),
            bool(more) and kit.fold(label, el("ol", more, cls="wb-actions", start=_MOST_ACTIONS + 1)),
        )

    def _action(self, action: Recommendation, section: Section, advises: bool) -> kit.Markup:
        say = self._week.say
        badge = {
            Urgency.NOW: kit.badge(say("now", "立即"), "bad"),
            Urgency.THIS_WEEK: kit.badge(say("this week", "本周"), "warn"),
            Urgency.LATER: kit.badge(say("later", "稍后")),
        }[action.urgency]
        advice = advises and action.advice and el("p", kit.muted(action.advice))
        said = el("div", action.text, " ", action.link or _link_to(section), advice)
        return el("li", el("div", el("div", badge), said))


def _brief(section: Section) -> kit.Markup:
    return el("li", section.line, " ", _link_to(section))


def _link_to(section: Section) -> kit.Markup:
    return el("a", f"{section.title} →", href=f"#{section.name}")


def _drawn(section: Section) -> kit.Markup:
    if section.body is None:
        return el("p", el("b", section.title), " ", kit.muted(section.line), id=section.name, cls="wb-line")
    return kit.section(section.title, el("p", section.line), section.body, id=section.name)
