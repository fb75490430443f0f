"""Whether a request asks for a call at all. The router knows only its subject, which thanks and remarks share."""

from __future__ import annotations

import re

from workbench.core.catalog import Tool
from workbench.planner.small_talk import kind_of
from workbench.routing.encoder import Encoder
from workbench.routing.request_parts import QUOTED
from workbench.text.tokenize import search_terms, split_identifier, stem, words


def _stems(spellings: str) -> frozenset[str]:
    return frozenset(map(stem, spellings.split()))


_CLAUSE = re.compile(r"[^,;!?.，；。！？\n]+(?:[.,](?=\S)[^,;!?.，；。！？\n]+)*[?？]?")
#: The longest clause that can take back all that came before it.
_RETRACTION_BYTES = 30
_MOST_CLAUSES = 40
_DONE = re.compile(r"i (?:have )?already \w+|.*我已经.*了$")
_PROHIBITION = re.compile(
    r"(?:please )?(?:do not|don't|never|no need to) (\w+)|[请先千万]*(?:不要|别|不用|不必|无需)再?(.+)"
)
_MEANING = re.compile(
    r"what(?:'s| is| are) the differences? between|what (?:is|are) an? [\w -]+\??$|what does [\w -]+ mean\b"
    r"|.*(?:是什么意思|有(?:什么|啥|何)区别)|什么是"
)
_QUESTION = re.compile(
    r"(?:how|what|which|why|when|where|who|do(?! (?:an?|the)\b)|does|did|is|are|should)\b"
    r"(?! not\b| about\b| it possible)"
    r"|.*(?:[吗么呢?？]$|怎么(?!样)|如何|会怎样|要不要|有没有)"
)
#: A question with one of these is an order.
_POLITE = re.compile(
    r"^(?:can|could) |(?<!how )\b(?:can|could|would|will|may) (?:you|i|we)\b"
    r"|please|\bi(?:'d| want| need)|[帮请能]|麻烦|可以|可否"
)
_LOOKS_UP = _stems("check fetch find get list look query read retrieve return search show 查询 查看 获取 列出 搜索")
#: An order that no tool which only reads can carry out.
_DEEDS = _stems(
    "book buy cancel delete order pay purchase remove reserve restart set switch turn 预订 购买 删除 取消 重启"
)
_ACTS = _DEEDS | _stems(
    "add apply approve close create deploy edit insert merge modify move publish push rename renew reset save send "
    "submit transfer update upload write 创建 新建 提交 发送 修改 更新 注销 下单 支付"
)
#: In a name, as in ``order_status``, these are as often nouns.
_NOUNS = _stems("book order purchase switch transfer")
_ORDER = re.compile(
    r"(?:please |(?:can|could) you )*(\w+) (?:me|an?|the|my|all|some|two|three|\d+|on|off)\b"
    r"|(?:请|帮我|麻烦)*(..)"
)
#: "Order 1042" names a thing, where "order 3 pizzas" asks for a deed.
_NUMBERED = re.compile(r"(?:book|order|purchase|switch) (?:\d{3}|\d+ (?:is|was|has|status)\b)")
#: As in "Create a ticket: why is it slow?", where the question is only the text to be filed.
_DICTATION = re.compile(r"(?:([a-z]+) |[创新]?建|[提发开][交送个])[^:：]*(?:: |：)")
_EXPLAINS = _stems("search question answer explain define definition wiki faq")


def asks_for(request: str, tool: Tool, *, has_values: bool, encoder: Encoder | None = None, wary: bool = True) -> bool:
    """False when each clause is courtesy, a remark, a ban on this tool's work, or something that it cannot do.

    ``has_values`` says that the request names something for the tool to work on. ``wary`` gives a write no benefit
    of the doubt.
    """
    clauses = [clause for clause in _clauses(request) if kind_of(clause, encoder) != "courtesy"]
    if not clauses:
        # "Hello" is all that a tool for greetings could be asked.
        return not set(search_terms(request[:2_000])).isdisjoint(search_terms(split_identifier(tool.bare_name)))
    if len(clauses[-1].encode()) <= _RETRACTION_BYTES and kind_of(clauses[-1], encoder) == "retraction":
        return False
    name = words(split_identifier(tool.bare_name))
    acts = changes_something(tool)
    own = set(search_terms(f"{' '.join(name)} {tool.description[:300]}"))

    def idle(clause: str) -> bool:
        if banned := _PROHIBITION.match(clause):
            return stem(banned[1]) in map(stem, name) if banned[1] else banned[2][:2] in own
        if _MEANING.match(clause):
            return not has_values and _EXPLAINS.isdisjoint(own)
        if acts and _QUESTION.match(clause) and not _POLITE.search(clause):
            dictated = _DICTATION.match(clause)
            return not (dictated and (not dictated[1] or stem(dictated[1]) in _ACTS))
        if tool.effect == "read" and (order := _ORDER.match(clause)) and (verb := stem(order[1] or order[2])) in _DEEDS:
            return verb not in _verbs(tool) and not _NUMBERED.match(clause)
        if (has_values and not acts) or clause.endswith(("?", "？")):
            return False
        return bool(_DONE.match(clause)) or kind_of(clause, encoder, wary=wary and acts) != "request"

    return not all(map(idle, clauses))


def is_courtesy(request: str, encoder: Encoder | None) -> bool:
    """Whether it is a greeting, thanks or a goodbye, with at most a remark beside it."""
    clauses = _clauses(request)
    polite = any(kind_of(clause, encoder) == "courtesy" for clause in clauses)
    return polite and all(kind_of(clause, encoder, wary=True) != "request" for clause in clauses)


def is_polite_order(request: str) -> bool:
    return any(map(_POLITE.search, _clauses(request)))


def _clauses(request: str) -> list[str]:
    text = QUOTED.sub("x", request[:2_000]).lower().replace("’", "'")
    return [clause for found in _CLAUSE.findall(text) if (clause := found.strip())][-_MOST_CLAUSES:]


def _verbs(tool: Tool) -> list[str]:
    """The first word of its name, and of its description."""
    return [stem(next(iter(words(text)), "")) for text in (split_identifier(tool.bare_name), tool.description[:40])]


def changes_something(tool: Tool) -> bool:
    """Whether it plainly changes something. A tool with no annotations counts as a write, so its words decide."""
    first, opening = _verbs(tool)
    declared = tool.effect == "destructive" or tool.annotations.get("readOnlyHint") is False
    # A skill that writes a report may well be how a question is answered.
    worded = (declared and bool(tool.server)) or opening in _ACTS - {"write"} or first in _ACTS - _NOUNS
    return tool.effect != "read" and worded and _LOOKS_UP.isdisjoint((first, opening))
