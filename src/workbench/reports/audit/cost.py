"""What models cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.core.rates import counted, dollars
from workbench.core.words import Words
from workbench.models.prices import estimates_source
from workbench.reports.audit.parts import Section, Week
from workbench.reports.costs import costs
from workbench.ui import kit
from workbench.ui.kit import Cell
from workbench.ui.traces.conversation_view import agent_name

if TYPE_CHECKING:
    import pandas as pd

_UNNAMED = {"model": "?", "agent": "", "version": ""}


def cost(week: Week) -> Section:
    say, title = week.say, week.say("Cost", "成本")
    now, before = (
        costs(week.store, week.prices, week.among(*period.bounds), ("model", "agent", "version"))
        for period in (week.period, week.period.earlier())
    )
    if now.empty:
        return Section("cost", title, say("No model's tokens were recorded.", "没有记录到模型的 token 用量。"))
    tokens, unpriced = int(now["tokens"].sum()), int(now["unpriced_tokens"].sum())
    line = say(f"Models used {counted(tokens, 'token')}", f"模型消耗 {tokens:,} 个 token")
    if unpriced < tokens:
        line += say(f", costing {_dollars(now, say)}", f"，费用{_dollars(now, say)}")
    if unpriced:
        models = say.listed(now.loc[now["unpriced_tokens"] > 0, "model"].fillna("?").unique()[:3])
        line += say(f"; the price of {models} is unknown", f"；{models} 的价格未知")
    now, before = (each.astype(dict.fromkeys(_UNNAMED, object)).fillna(_UNNAMED) for each in (now, before))
    body = [_table(now, before, ["model"], say("Model", "模型"), week)]
    if len(now.groupby(["agent", "version"])) > 1:
        body.append(_table(now, before, ["agent", "version"], say("Agent", "智能体"), week))
    if now["estimated"].any():
        library, day = estimates_source()
        note = say(
            f"“About” marks an estimate from list prices ({library}{f', checked up to {day}' if day else ''}). "
            "Put what you really pay under [prices] in workbench.toml.",
            f"“约”表示按公开价格估算（{library}{f'，截至 {day}' if day else ''}）。"
            "实际价格可写入 workbench.toml 的 [prices]。",
        )
        body.append(kit.el("p", kit.muted(note)))
    return Section("cost", title, line + say(".", "。"), [*body, week.source("costs")], leads=True)


def _table(now: pd.DataFrame, before: pd.DataFrame, by: list[str], heading: str, week: Week) -> kit.Markup:
    say, earlier = week.say, dict(iter(before.groupby(by)))
    rows = [
        [
            key[0] if len(key) == 1 else agent_name(str(key[0]), str(key[1]), say),
            *(int(group[name].sum()) for name in ("turns", "tokens", "cached_tokens")),
            Cell(_dollars(group, say), float(group["cost"].sum())),
            Cell(_dollars(earlier[key], say), float(earlier[key]["cost"].sum())) if key in earlier else Cell("–", 0),
        ]
        for key, group in now.groupby(by, sort=False)
    ]
    columns = say.columns("Turns|Tokens|Of them cached|Cost", "轮次|Token|其中缓存|费用")
    return kit.table(rows, [heading, *columns, week.last.capitalize()], most=30)


def _dollars(rows: pd.DataFrame, say: Words) -> str:
    if rows["cost"].isna().all():
        return say("unknown", "未知")
    total = rows["cost"].sum()
    return say("about ", "约 ") * bool(rows["estimated"].any()) + dollars(total)
