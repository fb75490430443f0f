"""Words, keywords and search terms of Chinese and English text."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from functools import lru_cache

import Stemmer

#: The Chinese characters, for use inside a character class.
HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"

_HAN = re.compile(f"[{HAN}]")
_RUN = re.compile(rf"([{HAN}]+)|([^\W_{HAN}]+)")
# getWeather, PDFTool; but not the s of URLs.
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CONTRACTION = re.compile(r"(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b")

_STOP_WORDS = """
a about again all also am an and any anything are as at be because been being both but by ca can could did do does doing
each for from had has have having he hello her here hey hi him his how i if in into is it its just kindly let like may
me might more most much must my need no nor not of on once only or other our own please really same shall she should so
some something such than thank thanks that the their them then there these they this those through to too until us very
want was we were what when where which while who whom why will with wo would you your yours
的 地 得 了 着 过 吗 呢 吧 啊 呀 哦 嘛 是 在 有 和 与 及 或 或者 以及 并 并且 而 而且 但 但是 就 都 也 还
又 很 太 再 把 被 给 对 从 到 向 为 以 于 我 我们 你 你们 您 他 她 它 他们 这 那 这个 那个 这些 那些 这样
一个 一些 一下 个 请 请问 帮 帮我 帮忙 麻烦 想 想要 要 需要 能 能够 能否 能不能 可以 可否 会 希望 什么 怎么 怎样
如何 为什么 哪 哪些 哪个 是否 有没有 是不是 如果 因为 所以 然后 谢谢 你好 您好
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def has_chinese(text: str) -> bool:
    return _HAN.search(text) is not None


def split_identifier(name: str) -> str:
    """``getWeather_v2`` as ``get Weather v2``."""
    return " ".join(re.sub(r"[_.\-/]", " ", _HUMP.sub(" ", name)).split())


def words(text: str) -> list[str]:
    """Every word in order, in lower case and without punctuation. Chinese is segmented by dictionary."""
    found: list[str] = []
    for chinese, other in _runs(text):
        if chinese:
            # Its dictionary takes a moment to load, which English text need not pay.
            import rjieba

            found.extend(rjieba.cut(chinese))
        else:
            found.append(other)
    return found


def keywords(text: str, most: int | None = None) -> list[str]:
    """The distinct words that carry meaning: the most frequent first, and otherwise in the text's order."""
    counts = Counter(word for word in words(text) if len(word) > 1 and word not in STOP_WORDS and not word.isdigit())
    return [word for word, _ in counts.most_common(most)]


def search_terms(text: str) -> list[str]:
    """Terms to index and to search by: English stems, and Chinese characters singly and in pairs.

    Pairs need no dictionary, so a query matches however the sentence around it would be segmented.
    """
    terms: list[str] = []
    for chinese, other in _runs(text):
        if chinese:
            terms.extend(chinese)
            terms.extend(chinese[start : start + 2] for start in range(len(chinese) - 1))
        elif other not in STOP_WORDS:
            terms.append(stem(other))
    return terms


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """The stem of a lower-case English word; any other word as it is."""
    # A stemmer holds state, so threads cannot share one.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def _runs(text: str) -> list[tuple[str, str]]:
    return _RUN.findall(_CONTRACTION.sub("", unicodedata.normalize("NFKC", text).casefold()))
