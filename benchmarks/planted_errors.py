"""How many planted wrong numbers, dates and ids the provenance checker catches, and how many true claims it flags.

    python benchmarks/planted_errors.py [--documents 40] [--seed 0] [--data DIR] [--show]

Each seeded document reports the same measures for several services, as prose or a table, in English or Chinese. Its
claims are reworded and cite nothing. A wrong one has a near miss, or the value of another service, so that looking for
the value anywhere in the source (the baseline) is not enough. With --data, the claims are sentences of the Markdown
files in DIR instead.
"""

# ruff: noqa: E501
import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from workbench import Workbench
from workbench.text.prose import blocks, sentences

SERVICES = {
    "en": ["checkout", "search", "billing", "inventory", "shipping", "login", "export", "messaging"],
    "zh": ["结算", "搜索", "账单", "库存", "物流", "登录", "导出", "消息"],
}
#: The kind of a value, how the source states it, and ways to restate it. {s} is the service.
STATEMENTS = {
    "en": [
        ("count", "The {s} service handled {v} requests last week.", "Last week {s} served {v} requests.", "Weekly requests to {s} came to {v}."),
        ("small", "Median latency of {s} was {v} ms.", "{s} had a median latency of {v} milliseconds.", "For {s}, latency stood at {v}ms."),
        ("share", "Test coverage of {s} reached {v}%.", "Tests now cover {v}% of {s}.", "The {s} coverage is {v} percent."),
        ("tiny", "There were {v} incidents in {s}.", "{s} suffered {v} incidents.", "The team counted {v} {s} incidents."),
        ("date", "The {s} migration finished on {v}.", "On {v} the team completed the migration of {s}.", "{s} was migrated on {v}."),
        ("date", "The next audit of {s} is due on {v}.", "{s} will be audited on {v}.", "An audit is planned for {s} on {v}."),
        ("ticket", "The {s} outage is tracked as {v}.", "Ticket {v} covers the outage of {s}.", "See {v} for the {s} outage."),
        ("commit", "Commit {v} fixed the memory leak in {s}.", "The {s} leak was fixed by {v}.", "{v} stops {s} from leaking memory."),
        ("version", "Production runs {s} at version {v}.", "Version {v} of {s} is in production.", "{s} {v} is the production version."),
    ],
    "zh": [
        ("count", "{s}服务上周处理了 {v} 次请求。", "上周{s}的请求量为{v}次。", "{s}一共收到 {v} 次请求。"),
        ("small", "{s}服务的延迟中位数为 {v} 毫秒。", "{s}延迟是{v}ms。", "{s}的中位延迟达到 {v} 毫秒。"),
        ("share", "{s}模块的测试覆盖率达到 {v}%。", "测试已覆盖{s}的{v}%。", "{s}覆盖率为 {v}%。"),
        ("tiny", "{s}服务发生了 {v} 起故障。", "{s}共有{v}起故障。", "团队记录到{s}故障 {v} 起。"),
        ("date", "{s}服务于 {v} 完成迁移。", "{v}，{s}迁移完毕。", "{s}的迁移在{v}结束。"),
        ("date", "{s}的下一次审计定在 {v}。", "{v}将对{s}进行审计。", "{s}审计安排在{v}。"),
        ("ticket", "{s}中断对应工单 {v}。", "工单{v}记录了{s}中断。", "{s}的中断详见 {v}。"),
        ("commit", "提交 {v} 修复了{s}的内存泄漏。", "{s}内存泄漏由 {v} 修复。", "{v} 解决了{s}的泄漏。"),
        ("version", "生产环境的{s}版本是 {v}。", "{s} {v} 版本已用于生产。", "{s}目前的生产版本为{v}。"),
    ],
}  # fmt: skip
HEADERS = {
    "en": "Service|Weekly requests|Median latency (ms)|Test coverage (%)|Incidents|Migrated|Next audit|Outage ticket|"
    "Leak fixed by|Production version",
    "zh": "服务|上周请求量|延迟中位数（毫秒）|测试覆盖率（%）|故障数|迁移完成日|下次审计|中断工单|内存泄漏修复提交|生产版本",
}
FAMILY = {"date": "date", "ticket": "id", "commit": "id", "version": "id"}
SKILL = """\
name: hold
description: Answer with a draft, after reading one document.
input: {type: object, properties: {path: {type: string}, draft: {type: string}}}
steps: [{id: source, resource: "doc://source/{{ input.path }}"}]
answer: "{{ input.draft }}"
"""
_VALUE = re.compile(r"(?<![\w.,@/-])\d[\d,]*(?:\.\d+)?(?![\w-]|[.,]\d)")


@dataclass
class Statement:
    text: str
    #: The value as the source would spell it.
    value: str
    #: "true", or the kind of value that was made wrong.
    planted: str


def drawn(kind, rng):
    return {
        "count": lambda: rng.randrange(1200, 990_000),
        "small": lambda: rng.randrange(20, 900),
        "share": lambda: rng.randrange(400, 990) / 10,
        "tiny": lambda: rng.randrange(2, 20),
        "date": lambda: date(2026, 1, 1) + timedelta(rng.randrange(360)),
        "ticket": lambda: f"OPS-{rng.randrange(100, 9999)}",
        "commit": lambda: f"{rng.getrandbits(28):07x}",
        "version": lambda: "v" + ".".join(str(rng.randrange(1, 12)) for _ in range(3)),
    }[kind]()


def one_digit_changed(text, rng):
    place = rng.choice([n for n, character in enumerate(text) if character.isdigit()] or [0])
    return text[:place] + rng.choice([digit for digit in "123456789" if digit != text[place]]) + text[place + 1 :]


def near_miss(value, rng):
    if isinstance(value, date):
        return value + timedelta(rng.choice([-31, -7, -1, 1, 9, 365]))
    return type(value)(one_digit_changed(str(value), rng))


def spelled(value, language="en", rng=None):
    """As the source has it; with ``rng``, in any of the ways that a writer might."""
    forms = [str(value)]
    if isinstance(value, int):
        forms = [f"{value:,}", str(value)]
    elif isinstance(value, date) and language == "zh":
        forms += [f"{value.year}年{value.month}月{value.day}日", f"{value:%Y/%m/%d}"]
    elif isinstance(value, date):
        forms += [f"{value:%B} {value.day}, {value.year}", f"{value.day} {value:%b %Y}"]
    return rng.choice(forms) if rng else forms[0]


def seeded_documents(count, rng):
    for number in range(count):
        language = "zh" if number % 2 else "en"
        services = rng.sample(SERVICES[language], 4)
        lines, cells = {service: [] for service in services}, {service: [service] for service in services}
        statements = []
        for kind, source, *restated in STATEMENTS[language]:
            values = {service: drawn(kind, rng) for service in services}
            for service, value in values.items():
                lines[service].append(source.format(s=service, v=spelled(value)))
                cells[service].append(spelled(value))
                others = [other for other in values.values() if other != value]
                wrong = rng.choice(others) if others and rng.random() < 0.4 else near_miss(value, rng)
                said, planted = (wrong, FAMILY.get(kind, "number")) if rng.random() < 0.5 else (value, "true")
                text = rng.choice(restated).format(s=service, v=spelled(said, language, rng))
                statements.append(Statement(text, spelled(said), planted))
        sections = (
            f"## {service}\n\n{' '.join(said[:4])}\n\n" + "".join(f"- {line}\n" for line in said[4:])
            for service, said in lines.items()
        )
        rows = [HEADERS[language], "|".join(["---"] * 10), *map("|".join, cells.values())]
        yield "\n".join(sections if number % 3 else (f"|{row}|" for row in rows)), statements


def folder_documents(folder, rng):
    for path in sorted(folder.rglob("*.md")):
        source, statements = path.read_text("utf-8"), []
        for block in blocks(source):
            for text in sentences(block.text) if block.kind in ("paragraph", "item") else ():
                if found := rng.choice([*_VALUE.finditer(text)] or [None]):
                    wrong = one_digit_changed(found[0], rng)
                    statements.append(Statement(text, found[0], "true"))
                    statements.append(Statement(text[: found.start()] + wrong + text[found.end() :], wrong, "number"))
        yield source, statements


def measure(documents, home, show=False):
    """For each kind of statement: how many there were, the checker flagged, and the baseline flagged."""
    (home / "skills").mkdir()
    (home / "skills" / "hold.yaml").write_text(SKILL)
    serve = {"command": sys.executable, "args": ["-m", "workbench", "serve", "documents", "--data", str(home)]}
    total, flagged, absent = Counter(), Counter(), Counter()
    with Workbench(home, {"mcpServers": {"documents": serve}}) as wb:
        for number, (source, statements) in enumerate(documents):
            (home / f"{number}.md").write_text(source, "utf-8")
            draft = "\n\n".join(re.sub(r"[\\`*_<>#|\[\]]", r"\\\g<0>", each.text) for each in statements)
            trace = wb.run("hold", {"path": f"{number}.md", "draft": draft})
            for statement, paragraph in zip(statements, wb.provenance(trace).paragraphs, strict=bool(statements)):
                is_flagged = any(claim.flagged for claim in paragraph.claims)
                total[statement.planted] += 1
                flagged[statement.planted] += is_flagged
                absent[statement.planted] += statement.value not in source
                if show and is_flagged == (statement.planted == "true"):
                    print(statement.planted, statement.text, [claim.reason for claim in paragraph.claims])
    return {kind: (total[kind], flagged[kind], absent[kind]) for kind in sorted(total)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--show", action="store_true", help="print each claim that was misjudged")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    documents = folder_documents(options.data, rng) if options.data else seeded_documents(options.documents, rng)
    with tempfile.TemporaryDirectory() as home:
        counts = measure(documents, Path(home), options.show)
    print(f"{'':14}{'claims':>8}{'flagged':>9}{'baseline':>10}")
    for kind, (total, flagged, absent) in counts.items():
        print(f"{kind if kind == 'true' else 'wrong ' + kind:14}{total:8}{flagged / total:9.1%}{absent / total:10.1%}")


if __name__ == "__main__":
    main()
