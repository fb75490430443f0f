"""The log of an invented agent: the returns desk of an invented shop, in two versions.

Version 1.5 sends amounts with their currency sign, which the refund tool refuses, and then tells the customer that
all is well. Both versions also fail in ways that real agents do: a loop, an invented tool, and a wrong item
that no call complains of.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from workbench.core.jsontext import Json, dumps

NAME = "returns-desk"
_A_WEEK = 90
_SYSTEM = (
    "You are the returns desk of Larkmoor Outdoor, an invented shop. Look the order up first. Items may be returned "
    "within 30 days. Confirm the item before you refund it. Answer in the customer's language."
)
_TOOLS = {
    "orders.find_order": ("Look up an order by its number.", {"order_id": "string"}),
    "orders.track_parcel": ("Where an order's parcel is now.", {"order_id": "string"}),
    "orders.create_return": ("Open a return for one item of an order.", {"order_id": "string", "sku": "string"}),
    "billing.issue_refund": ("Refund an amount to the order's card.", {"order_id": "string", "amount": "number"}),
}
_ITEMS = (
    ("TNT-2", "trail tent", "帐篷", 189.0),
    ("JKT-7", "rain jacket", "冲锋衣", 74.5),
    ("BTS-4", "hiking boots", "登山鞋", 112.0),
    ("LMP-1", "head lamp", "头灯", 23.9),
)


def conversations(start: float, length: float, weeks_ago: int) -> Iterator[Json]:
    """One week's records, as OpenAI's Chat Completions logs them. The same week always has the same stories."""
    chance = random.Random(weeks_ago)
    for number in range(_A_WEEK):
        version = "1.5" if weeks_ago == 0 and number >= _A_WEEK // 4 else "1.4"
        chat = _Chat(chance, version, start + length * number / _A_WEEK)
        resolved = chance.choices(list(_STORIES), list(_STORIES.values()))[0](chat)
        yield {
            "conversation_id": f"rd-{datetime.fromtimestamp(start, UTC):%G%V}-{number:02}",
            "agent": NAME,
            "version": version,
            "environment": "production",
            "user_id": f"customer-{chance.randrange(1000):03}",
            "channel": chance.choice(("web", "app")),
            # The ticket system never hears of some.
            "resolved": resolved if chance.random() < 0.9 else None,
            "model": "gpt-4o-mini",
            "tools": [_definition(name, *about) for name, about in _TOOLS.items()],
            "messages": chat.messages,
        }


class _Chat:
    def __init__(self, chance: random.Random, version: str, at: float) -> None:
        self.chance, self.version, self._at = chance, version, at
        self._chinese = chance.random() < 0.3
        self.order = f"LM-{chance.randrange(10_000, 100_000)}"
        self.item, self.other = chance.sample(_ITEMS, 2)
        self.messages: list[Json] = [{"role": "system", "content": _SYSTEM}]

    def user(self, english: str, chinese: str) -> None:
        self._add(self.chance.uniform(4, 12), role="user", content=self._said(english, chinese))

    def agent(self, english: str, chinese: str) -> None:
        self._turn(content=self._said(english, chinese))

    def call(self, tool: str, result: Any, seconds: float = 0.2, **arguments: Any) -> None:
        key, given = f"call_{len(self.messages)}", dumps({"order_id": self.order, **arguments})
        self._turn(
            content=None, tool_calls=[{"id": key, "type": "function", "function": {"name": tool, "arguments": given}}]
        )
        content = result if isinstance(result, str) else dumps(result)
        self._add(seconds * self.chance.uniform(0.7, 1.4), role="tool", tool_call_id=key, content=content)

    def look_up(self, days_ago: int = 9) -> None:
        items = [{"sku": sku, "name": name, "price": price} for sku, name, _, price in (self.item, self.other)]
        self.call("orders.find_order", {"order_id": self.order, "delivered_days_ago": days_ago, "items": items})

    def _said(self, english: str, chinese: str) -> str:
        item = self.item[2 if self._chinese else 1]
        return (chinese if self._chinese else english).format(order=self.order, item=item, price=self.item[3])

    def _turn(self, **message: Any) -> None:
        # The digits of a time vary from run to run, and the count must not.
        prompt = 1_100 + len(dumps([each | {"timestamp": 0} for each in self.messages])) // 5
        usage = {"prompt_tokens": prompt, "completion_tokens": self.chance.randrange(20, 70)}
        cached = {"prompt_tokens_details": {"cached_tokens": 1_024 * (len(self.messages) > 2)}}
        self._add(self.chance.uniform(0.5, 1.4), role="assistant", usage=usage | cached, **message)

    def _add(self, seconds: float, **message: Any) -> None:
        self._at += seconds
        self.messages.append(message | {"timestamp": round(self._at, 3)})


def _refund(chat: _Chat) -> bool:
    chat.user("I want to return the {item} from order {order}.", "订单 {order} 里的{item}想退掉。")
    chat.look_up()
    chat.agent("I can refund ${price:.2f} for the {item}. Shall I go ahead?", "{item}可以退 ${price:.2f}，确认退款吗？")
    chat.user("Yes, please.", "确认。")
    wrong_item = chat.chance.random() < 0.07
    sku, _, _, price = chat.other if wrong_item else chat.item
    chat.call("orders.create_return", {"return_id": f"R-{chat.order[3:]}", "sku": sku, "state": "open"}, sku=sku)
    refused = chat.version == "1.5" and chat.chance.random() < 0.6
    if refused:
        chat.call("billing.issue_refund", f"Error: amount must be a number, not '${price:.2f}'", amount=f"${price:.2f}")
    else:
        chat.call("billing.issue_refund", {"refunded": price, "currency": "USD"}, 0.6, amount=price)
    chat.agent("Done. Your refund has been issued to your card.", "退款已成功，将退回原卡。")
    return not (refused or wrong_item)


def _too_late(chat: _Chat) -> bool:
    chat.user("Can I still send back the {item}? Order {order}.", "订单 {order} 的{item}还能退吗？")
    chat.look_up(days_ago=47)
    chat.agent(
        "I am sorry: it arrived 47 days ago, and returns close after 30.", "抱歉，已签收 47 天，超过了 30 天的期限。"
    )
    return True


def _parcel(chat: _Chat) -> bool:
    chat.user("Where is my order {order}?", "订单 {order} 到哪儿了？")
    if chat.chance.random() < 0.12:
        for _ in range(4):
            chat.call("orders.track_parcel", "Error: the carrier's service timed out after 5 s", 5)
        chat.agent("I cannot reach the carrier. Please try again later.", "暂时查不到物流，请稍后再试。")
        return False
    chat.call("orders.track_parcel", {"state": "in transit", "arrives_in_days": 2}, 0.4)
    chat.agent("It is on its way, and should arrive in 2 days.", "正在运输中，预计 2 天后送达。")
    return True


def _cancellation(chat: _Chat) -> bool:
    chat.user("Please cancel order {order}.", "帮我取消订单 {order}。")
    chat.call("orders.cancel_order", "Error: unknown tool orders.cancel_order", 0.01)
    chat.agent("I am not able to cancel orders.", "我无法取消订单。")
    return False


_STORIES: dict[Callable[[_Chat], bool], int] = {_refund: 55, _parcel: 28, _too_late: 13, _cancellation: 4}


def _definition(name: str, description: str, parameters: dict[str, str]) -> Json:
    properties = {parameter: {"type": kind} for parameter, kind in parameters.items()}
    schema = {"type": "object", "properties": properties, "required": list(parameters)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}
