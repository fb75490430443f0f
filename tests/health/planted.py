"""Six weeks at a shop, in which fourteen kinds of rot set in. The requests are model-labelled."""

import json
from datetime import UTC, datetime, timedelta

from tests.health.shop import TOOLS
from tests.health.workspace import Shop, days_ago

REQUESTS = {
    "total": ["What is the total of order A{n}?", "How much is the price of order B{n}?"],
    "stock": ["How many units of product {n} are left?", "Is product {n} still in the warehouse?"],
    "reviews": ["Show the reviews of item {n}", "How many stars did buyers give item {n}?"],
    "track": ["Where is delivery {n}?", "When does my delivery {n} arrive?"],
    "weight": ["How much does parcel {n} weigh?", "Weigh parcel {n}"],
    "terms": ["Can I get my money back after {n} days?", "May I return shoes that I wore {n} times?"],
    None: ["Tell me a joke about {n} cats", "Help me answer a question about {n} planets", "Write {n} poems"],
}
VAGUE = (
    "Helps with any question or request: tell, write or answer anything about an order, a product, an item, "
    "a delivery, a parcel, jokes, poems or any other topic."
)
ARGUMENT = {name: next(iter(tool[1]), None) for name, tool in TOOLS.items()}
USED = [name for name in TOOLS if name not in ("total_v2", "total_copy", "fax_number")]


def use(wb, tools, times, start=0):
    for tool in tools:
        for n in range(start, start + times):
            wb.call(tool, {ARGUMENT[tool]: f"x{n % 6}"} if ARGUMENT[tool] else {})


def plant(home):
    soon = datetime.now(UTC).date() + timedelta(days=5)
    toml = f'[[checkup.dependencies]]\nname = "rates key"\ntools = ["exchange_rate"]\nexpires = {soon}\n'
    shop = Shop(home, [*USED, "fax_number"], toml)
    wb = shop.wb
    probes = [
        *(
            {"tool": "total", "arguments": {"order": o}, "expect": {"total": {"type": "number", "min": 1}}}
            for o in "ABC"
        ),
        *(
            {"tool": "weight", "arguments": {"parcel": p}, "expect": {"weight": {"equals": 1 + ord(p) % 3}}}
            for p in "ABC"
        ),
        *({"tool": "fax_number", "arguments": {"branch": b}, "expect": {"fax": {"type": "string"}}} for b in "ABC"),
    ]
    shop.write("probes.yaml", probes)
    cases = [
        {"request": text.format(n=n), "expected": [tool] if tool else []}
        for tool, texts in REQUESTS.items()
        for text in texts
        for n in (2, 3, 4)
    ]
    shop.write("cases.jsonl", "".join(json.dumps(case) + "\n" for case in cases))
    for day in range(40, 3, -2):
        with days_ago(day):
            use(wb, USED, 1, day // 2)
            use(wb, ["send_report"] * (day > 15), 8)
    with days_ago(3):
        shop.before = wb.checkup()

    shop.rot("total", rename={"total": "grand_total"})
    shop.rot("weight", scale={"weight": 1000})
    shop.rot("stock", rename={"units": "quantity"})
    shop.rot("reviews", set={"reviews": []})
    shop.rot("track", sleep=0.6)
    shop.rot("coupon", fail=True)
    shop.rot("terms", definition={"description": "Clause 7b of RMA-ZX9."})
    shop.rot("opening_hours", definition={"description": VAGUE})
    schema = {"type": "object", "properties": {"country": {"type": "string"}, "year": {"type": "integer"}}}
    shop.rot("tax", definition={"inputSchema": schema | {"required": ["country", "year"]}})
    with days_ago(1):
        use(wb, ["stock", "reviews", "coupon"], 6)
        use(wb, ["track"], 4)
        for _ in range(4):
            wb.rate(wb.call("send_reminder", {"to": "x1"}).trace_id, "bad", "It went to the wrong person.")
    shop.after = wb.checkup()
    return shop
