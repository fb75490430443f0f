"""Whether a request asks for a call at all. The router knows only its subject, which thanks and remarks share."""

from __future__ import annotations

import re

from workbench.core.catalog import Tool
from workbench.routing.splitting import QUOTED
from workbench.text.tokenize import search_terms, split_identifier, stem, words

_CLAUSE = re.compile(r"[^,;!?.，；。！？\n]+(?:[.,](?=\S)[^,;!?.，；。！？\n]+)*[?？]?")
_COURTESY = re.compile(
    r"(?:(?:hi|hello|hey|good (?:morning|afternoon|evening|night))(?: (?:there|all|everyone|again))?|all|everyone"
    r"|(?:many )?thanks?(?: you)?(?: (?:so much|very much|a lot|again|for .*))?|cheers|bye|goodbye|see you.*|sorry"
    r"|ok(?:ay)?|great|cool|nice|perfect|got it|ugh|wow|oh|hmm+|lol|how are you\??)$"
    r"|(?:你好|您好|嗨|早上?好|早安|[下上]午好|晚上好|晚安|谢谢|多谢|感谢|辛苦|再见|明天见|拜拜|好的|收到|明白|知道|嗯+|唉|哎|哈+)[你您了啦呀啊哦]*$"
)
_FEELING = re.compile(
    r"i (?:really |just )?(?:love|hate|like|enjoy|adore)\b(?! to\b)|what an? |that(?:'s| is| was| helped| worked)\b"
    r"|.*\b(?:drives me|so annoying|so boring)\b|i (?:have )?already \w+"
    r"|.*(?:真是?[太好不棒烦]|太[烦棒好难累]了|[烦累气]死|郁闷|就到这里|解决了$)|我(?:很|好|真|最)?(?:喜欢|讨厌)|这破|我已经.*了$"
)
_RETRACTION = re.compile(r"never ?mind|forget (?:it|that|i said)|scratch that|(?:还是|那就?)?算了|当我没说|不用了$")
_PROHIBITION = re.compile(
    r"(?:please )?(?:do not|don't|never|no need to) (\w+)|[请先千万]*(?:不要|别|不用|不必|无需)再?(.+)"
)
_MEANING = re.compile(
    r"what(?:'s| is| are) the differences? between|what (?:is|are) an? [\w -]+\??$|what does [\w -]+ mean\b"
    r"|.*(?:是什么意思|有(?:什么|啥|何)区别)|什么是"
)
_HOW_TO = re.compile(
    r"how (?:do|can|should|would) (?:i|we|you|one)\b|how to\b|what (?:happens|would happen|will happen) (?:if|when)\b"
    r"|(?:do|does) (?:you|it|\w+ \w+) (?:have|support|offer)\b|is there an?\b|should (?:i|we)\b"
    r"|(?!.*(?:帮|麻烦|能不能|能否|可以|建议|希望|能.*吗))(?:.*(?:怎么(?!样|回事)|如何(?!$|[?？])|会怎样|要不要)|你们.*(?:[吗么][?？]?$|哪些|有没有))"
)
_ACTS = frozenset(
    map(
        stem,
        """add apply approve archive book buy cancel change close commit create delete deploy drop edit insert make
        merge modify move order pay post publish purchase push remove rename renew reserve reset restart save send set
        submit transfer update upload write 删除 创建 新建 提交 发送 修改 更新 取消 注销 预订 下单 支付 重启""".split(),  # noqa: SIM905
    )
)
_EXPLAINS = frozenset(map(stem, ("search", "question", "answer", "explain", "define", "definition", "wiki", "faq")))


def asks_for(request: str, tool: Tool, *, has_values: bool) -> bool:
    """False when each clause is courtesy, a remark, a ban on this tool's work, or a question that it cannot answer.

    ``has_values`` says that the request names something for the tool to work on.
    """
    text = QUOTED.sub("x", request[:2_000]).lower().replace("’", "'")
    clauses = [clause for found in _CLAUSE.findall(text) if (clause := found.strip())]
    clauses = [clause for clause in clauses if not _COURTESY.match(clause)]
    if not clauses:
        # "Hello" is all that a tool for greetings could be asked.
        return not set(search_terms(text)).isdisjoint(search_terms(split_identifier(tool.bare_name)))
    if _RETRACTION.match(clauses[-1]):
        return False
    name = words(split_identifier(tool.bare_name))
    acts = tool.effect != "read" and not _ACTS.isdisjoint(map(stem, name[:1] + name[-1:]))
    own = set(search_terms(f"{' '.join(name)} {tool.description[:300]}"))

    def idle(clause: str) -> bool:
        if banned := _PROHIBITION.match(clause):
            return stem(banned[1]) in map(stem, name) if banned[1] else banned[2][:2] in own
        if _MEANING.match(clause):
            return not has_values and _EXPLAINS.isdisjoint(own)
        if _HOW_TO.match(clause):
            return acts
        return bool(_FEELING.match(clause)) and (acts or not has_values) and not clause.endswith(("?", "？"))

    return not all(map(idle, clauses))
