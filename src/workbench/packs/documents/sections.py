"""Turning what the searches found into Markdown in which every line cites its source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from workbench.core.jsontext import Json
from workbench.packs.documents.templates import language_code
from workbench.text.prose import escape

Style = Literal["plain", "table", "semantic"]

_CHINESE = {
    "Breaking changes": "不兼容变更",
    "Added": "新增",
    "Changed": "变更",
    "Fixed": "修复",
    "Removed": "移除",
    "Performance": "性能",
    "Documentation": "文档",
    "Maintenance": "维护",
    "Commit": "提交",
    "Date": "日期",
    "Author": "作者",
    "Message": "说明",
    "Ticket": "工单",
    "Title": "标题",
    "Priority": "优先级",
    "Created": "创建",
    "Section": "章节",
    "Text": "内容",
    "Measure": "指标",
    "Value": "本期",
    "Previous": "上期",
    "Change": "变化",
    "Commits": "提交数",
    "Authors": "作者数",
    "Tickets opened": "新建工单",
    "Tickets closed": "关闭工单",
    "Nothing found.": "未找到相关内容。",
    "Sources": "来源",
}
_GROUPS = ("breaking", "added", "changed", "fixed", "removed", "performance", "documentation", "maintenance")
#: The columns of each kind of item, under the field that tells the kinds apart.
_COLUMNS = {
    "commit": ("commit", "date", "author", "message"),
    "ticket": ("ticket", "title", "priority", "created"),
    "measure": ("measure", "value", "previous", "change"),
    "section": ("section", "text"),
}


def translated(phrase: str, language: str) -> str:
    return _CHINESE.get(phrase, phrase) if language_code(language) == "zh" else phrase


def section(title: str, items: Sequence[Json], style: Style, language: str, text: str = "") -> str:
    """A heading, the writer's ``text`` as it is, and then the items."""
    body = listing(items, style, language) if items or not text else ""
    return "\n\n".join(part for part in (title and f"## {escape(title)}", text.strip(), body) if part)


def listing(items: Sequence[Json], style: Style, language: str = "en") -> str:
    if not items:
        return translated("Nothing found.", language)
    if style == "table":
        return _table(items, language)
    if style == "plain":
        return "\n".join(f"- {_line(item)}{_citation(item)}" for item in items)
    groups: dict[str, list[Json]] = {name: [] for name in _GROUPS}
    for item in items:
        groups.setdefault(str(item.get("category") or item.get("module") or "changed"), []).append(item)
    titles = {name: "Breaking changes" if name == "breaking" else name.capitalize() for name in groups}
    return "\n\n".join(
        f"### {escape(translated(titles[name], language))}\n\n{listing(members, 'plain')}"
        for name, members in groups.items()
        if members
    )


def _line(item: Json) -> str:
    def fields(*names: str) -> list[str]:
        return [escape(str(item[name])) for name in names if item.get(name) not in (None, "")]

    if "commit" in item:
        return f"{''.join(fields('message'))} ({', '.join(fields('commit', 'author', 'date'))})"
    if "ticket" in item:
        return f"{''.join(fields('title'))} ({', '.join(fields('ticket', 'priority'))})"
    return " ".join(fields("text", "error")) or "; ".join(
        f"{escape(name)}: {''.join(fields(name))}" for name in _named(item)
    )


def _table(items: Sequence[Json], language: str) -> str:
    columns = next((names for mark, names in _COLUMNS.items() if mark in items[0]), None) or _named(items[0]) or ["uri"]
    rows = [[escape(translated(name.capitalize(), language)) for name in columns], ["---"] * len(columns)]
    for item in items:
        row = [escape(_cell(name, item.get(name), language)) for name in columns]
        row[0 if "measure" in item else -1] += _citation(item)
        rows.append(row)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(name: str, value: object, language: str) -> str:
    if name == "change" and isinstance(value, int) and value:
        return f"{value:+d}"
    return "" if value is None else translated(str(value), language) if name == "measure" else str(value)


def _named(item: Json) -> list[str]:
    return [name for name in item if name not in ("uri", "lines")]


def _citation(item: Json) -> str:
    return f" [{item['uri']}]" if item.get("uri") else ""
