"""Counts, keywords, the daily trend and topic spikes of a period's suggestions."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from sqlite3 import Row
from typing import get_args

from workbench.core.jsontext import Json
from workbench.core.rates import counted
from workbench.packs.feedback.intake import Category, Priority
from workbench.text.tokenize import keywords

#: A spike is judged against this many earlier periods of the same length.
BASELINE_PERIODS = 4
_SPIKE_PEOPLE = 4
_SPIKE_CHANCE = 0.01
_TOP = 15
#: Words that every suggestion uses, whatever it is about.
_OF_ASKING = {
    *(
        "建议",
        "希望",
        "增加",
        "支持",
        "功能",
        "问题",
        "能否",
        "能不能",
        "添加",
        "一个",
        "可以",
        "应该",
        "反馈",
        "麻烦",
        "最好",
    ),
    *("suggest", "suggestion", "please", "add", "wish", "feature", "like", "want", "need", "support", "let", "make"),
}


def statistics(rows: Sequence[Row], earlier: Sequence[Row], since: datetime, until: datetime) -> Json:
    """``earlier`` holds the suggestions of the baseline periods just before ``since``."""
    topics = _by_topic(rows)
    ranked = sorted(topics, key=lambda word: (-len(topics[word]), word))
    days = Counter(datetime.fromtimestamp(row["created_at"], since.tzinfo).date() for row in rows)
    last_day = (until - timedelta(microseconds=1)).astimezone(since.tzinfo).date()
    every_day = [since.date() + timedelta(days=n) for n in range((last_day - since.date()).days + 1)]
    spikes = _spikes(topics, _by_topic(earlier), _periods_on_record(earlier, since, until))
    urgent = [row for row in rows if row["priority"] == "高"]
    english, chinese = _summaries(len(rows), len(urgent), [spike["topic"] for spike in spikes[:3]])
    return {
        "summary": english,
        "summary_zh": chinese,
        "attention": bool(spikes),
        "total": len(rows),
        "spikes": spikes,
        "categories": [
            {"category": name, "count": sum(row["category"] == name for row in rows)} for name in get_args(Category)
        ],
        "priorities": [
            {"priority": name, "count": sum(row["priority"] == name for row in rows)} for name in get_args(Priority)
        ],
        "keywords": [{"keyword": word, "count": len(topics[word])} for word in ranked[:_TOP]],
        "daily": [{"date": day.isoformat(), "count": days[day]} for day in every_day],
        "high_priority": [
            {name: row[name] for name in ("id", "category", "state", "content")} for row in urgent[-_TOP:]
        ],
    }


def _by_topic(rows: Sequence[Row]) -> dict[str, list[Row]]:
    topics = defaultdict(list)
    for row in rows:
        for word in set(keywords(row["content"])) - _OF_ASKING:
            topics[word].append(row)
    return topics


def _periods_on_record(earlier: Sequence[Row], since: datetime, until: datetime) -> int:
    # A box that opened last week has one period of history, not three more in which nothing happened.
    length = (until - since).total_seconds()
    return math.ceil((since.timestamp() - earlier[0]["created_at"]) / length) if earlier else 0


def _spikes(topics: dict[str, list[Row]], earlier: dict[str, list[Row]], periods: int) -> list[Json]:
    spikes: list[Json] = []
    explained: set[str] = set()
    for word, rows in sorted(topics.items(), key=lambda topic: (-len(topic[1]), topic[0])):
        now, before = _people(rows), _people(earlier.get(word, []))
        ids = {row["id"] for row in rows}
        if now < _SPIKE_PEOPLE or len(ids & explained) > len(ids) / 2:
            continue
        # With no history at all, it takes more people to call it a spike.
        if _chance_of(now, now + before, 1 / (max(periods, 1) + 1)) <= _SPIKE_CHANCE:
            explained |= ids
            usual = round(before / max(periods, 1), 1)
            spikes.append({"topic": word, "people": now, "usual": usual, "example": rows[-1]["content"][:120]})
    return spikes


def _people(rows: Sequence[Row]) -> int:
    return len({row["user_id"] or row["id"] for row in rows})


def _chance_of(at_least: int, total: int, share: float) -> float:
    """The binomial tail: how often so many of the mentions would fall in this period by chance."""
    log_factorial = [math.lgamma(n + 1) for n in range(total + 1)]
    return sum(
        math.exp(
            log_factorial[total]
            - log_factorial[n]
            - log_factorial[total - n]
            + n * math.log(share)
            + (total - n) * math.log(1 - share)
        )
        for n in range(at_least, total + 1)
    )


def _summaries(total: int, urgent: int, spiking: list[str]) -> tuple[str, str]:
    if not total:
        return "No suggestions came in.", "没有收到建议。"
    english, chinese = (
        f"{counted(total, 'suggestion')} came in, {urgent} of high priority.",
        f"收到 {total} 条建议，其中 {urgent} 条为高优先级。",
    )
    if spiking:
        english += f" Far more people than usual mention {', '.join(f'“{word}”' for word in spiking)}."
        chinese += f"提到{'、'.join(f'“{word}”' for word in spiking)}的人数明显多于往常。"
    return english, chinese
