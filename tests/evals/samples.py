"""A small catalog, and selectors whose mistakes are known."""

CITY = {"type": "object", "properties": {"city": {"type": "string"}, "days": {"type": "integer", "default": 1}}}
TOOLS = [
    {
        "server": "weather",
        "name": "get_weather",
        "description": "The weather forecast. 查询天气预报",
        "inputSchema": CITY,
    },
    {"server": "mail", "name": "send_email", "description": "Send an e-mail message. 发送邮件"},
    {"server": "bank", "name": "convert_currency", "description": "Convert money between currencies. 换算汇率"},
]
WEATHER, MAIL, MONEY = (f"{tool['server']}.{tool['name']}" for tool in TOOLS)


def numbered(count):
    """Cases that all expect the weather, whose requests end with their position."""
    return [{"id": f"c{n}", "request": f"Weather in town {n}", "expected": "get_weather"} for n in range(count)]


def number_of(request):
    return int(request.split()[-1])


def slipping(wrong=(), failing=()):
    """A selector for ``numbered`` cases that errs on some and raises on others."""

    def choose(request, tools):
        if number_of(request) in failing:
            raise ConnectionError("no route")
        return MAIL if number_of(request) in wrong else WEATHER

    return choose


def judged(wb, case, calls, tools=TOOLS):
    """The row of one case, answered with these calls."""
    return wb.evaluate([{"request": "Do it", **case}], tools, selector=lambda request, tools: calls).to_frame().iloc[0]
