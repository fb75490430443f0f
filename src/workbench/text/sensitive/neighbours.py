"""The value that stands beside or below a name, in a syntax that nothing else here reads.

Formats differ in their marks, and hardly in their order: a name, then marks, tags and words such as "string" or "is",
then the value; or a name in a line of cells, with its values in the same cell of the lines below. That is a guess, so
what is found there must also look like what the name says.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from workbench.text.sensitive.assignments import COOKIES, is_secret
from workbench.text.sensitive.names import NAME_WORDS, VALUE_WORDS, Role, is_folder, last_word, role_of, word_set
from workbench.text.sensitive.numbers import number_at
from workbench.text.sensitive.span import SPARED, Span
from workbench.text.sensitive.unreadable import is_unreadable

#: How far a value may be from its name, and how long a table's line may be, in characters.
_REACH, _LONGEST_LINE = 200, 1000

_NAME = re.compile(r"[A-Za-z][A-Za-z\d_.-]{1,79}+(?<![.-])|[A-Za-z][\w-]{1,79}+|[\u4e00-\u9fff]{2,40}+", re.ASCII)
_CHINESE_LINK = re.compile(r"(?:是|[改设]置?[为成]|为)$")
#: Unlike "refund", such a name is an id's wherever it stands.
_ID_ITSELF = re.compile(r"(?:id|no|num|number|nr|code|ref|reference|sku|sn|号|码)$", re.IGNORECASE)
_TOKEN = re.compile(
    r"</?[A-Za-z][\w:.-]*+(?: [^<>\n]{0,200})?>|<!\[CDATA\[|\[\w+=\w+\]|\n|[A-Za-z\d][\w.-]*+|\w++|[\u4e00-\u9fff]++",
    re.ASCII,
)
#: What a value may hold, when nothing says where it ends.
_RUN = re.compile(r"(?:[^\x00-\x20\x7f-\U0010ffff\"'`<>()\[\]{}|,;:\\&]|&(?![a-z$_]\w{0,30}=\S{0,3}\b|$))++")
_BRIDGES = VALUE_WORDS | word_set(
    "is was now to as eq equals equal in like set string str char varchar bytes int integer long number bearer basic "
    "token 是 为 改成 改为 设为"
)
_FIELD = re.compile(r"[A-Za-z_][\w.-]{0,30}[\"']*(?:=|: )")
#: A call, a type in capitals, a string's prefix, a length or an index.
_SYNTAX = re.compile(r"""[\w.]+\(|[A-Z]+_[A-Z]+\s|[A-Za-z_]{1,2}["':]|(?<=[(\[:])\d{1,3}[)\]:]|(?<=\w )\d:""")
_SETTING = re.compile(r"[a-z_]{3,}")
_IN_TAG = re.compile(r"<[^<>\n]*\Z")
#: Of an element whose value is its text, and no attribute.
_REST_OF_TAG = re.compile(r"""["']?(?: (?!value=|content=)[\w:-]+=["'][^"'<>\n]*["'])+>""")
_RECORD_ENDS = re.compile(r"[\]})][\s\"']*[,;]|[。；!?]\s|[。；]|\A(?:[,.] |[.，])\Z")
_OPENS = re.compile(r"[:=>{\[(：]")
_HAS_WORDS = re.compile(r"[^\W\d_]")
_DIGITS = re.compile(r"\d+")
_BARS = "|│┃║"
_PADDING = " \"'`*"
_MARKS = f",;\t&{_BARS}"
_CELL_END = re.compile(rf"""["'`*]*+(?: *+(?P<mark>[{_MARKS}])| +(?=[\w"])| *\r?\n)""")
_HEADINGS = re.compile(r"[\w .#%/-]*\r?")
_NEXT = re.compile(r"""["']? ?[,\t|] ?["']?(?![\w.-]+["']?[=:])""")
_RULE = r"[^\n]{0,80}?[-=─━═]{3}[^\n]*+|[^\w\n]*+(?:(?<=\\)[a-z]+\r?)?(?=\n)"
_ROW = re.compile(rf"(?:\n(?:{_RULE})){{0,3}}+\n([^\n]{{1,{_LONGEST_LINE}}}+)(?![^\n])")


def beside_names(text: str, roles: frozenset[Role]) -> Iterator[Span]:
    """For the names that have one of these roles: what to hide, and the ids to spare."""
    # The names among a table's rows head no table of their own.
    rows = range(0)
    for found in _NAME.finditer(text):
        name = found[0] if found[0].isascii() else _CHINESE_LINK.sub("", found[0])
        start, end = found.span()
        name = name[text.startswith("-D", start - 1) :]  # As Java takes its settings.
        if (role := role_of(name)) not in roles or role is None:
            continue
        if role == "id" and not _ID_ITSELF.search(name) and not text.startswith(tuple(f"\"'<>]{_BARS}"), end):
            continue
        beside = (_value_at(text, at, name, role) for at in _beside(text, start, end))
        if span := next(filter(None, beside), None):
            yield span
            # A list, or a table on its side, has more of them.
            while span and span.label != SPARED and (more := _NEXT.match(text, span.end)):
                yield from filter(None, [span := _value_at(text, more.end(), name, role)])
        elif start not in rows and (cells := list(_below(text, start, end))):
            rows = range(text.find("\n", end), cells[-1])
            yield from filter(None, (_value_at(text, at, name, role) for at in cells))


def _value_at(text: str, at: int, name: str, role: Role) -> Span | None:
    if role not in ("secret", "maybe"):
        return number_at(text, at, role)
    if "cookie" in name.lower() and (cookies := COOKIES.match(text, at)) and is_secret(cookies[0], "guess"):
        return Span(*cookies.span(), "secret", cookies[0])
    if not (run := _RUN.match(text, at)) or text.startswith(("(", "["), run.end()):
        return None
    value = run[0].removesuffix(".").removesuffix("**")
    key = value.partition("=")[0] if "=" in value.rstrip("=") else ""
    if _SETTING.fullmatch(key) and not is_unreadable(key):
        return None
    if not is_secret(value, "guess") or is_folder(name, text[at - 1 : run.end()]):
        return None
    return Span(at, at + len(value), "secret", value)


def _beside(text: str, start: int, end: int) -> Iterator[int]:
    """Where the value may begin: at each word up to the first that is no bridge, or else after the word "value"."""
    margin = _words_of(text[max(0, start - _REACH) : start].rpartition("\n")[2])
    if _IN_TAG.search(text, max(0, start - _REACH), start) and (rest := _REST_OF_TAG.match(text, end)):
        end = rest.end() - 1
    at, line_ends, bridging, skipped = end, [], True, False
    for token in _TOKEN.finditer(text, end, end + _REACH):
        word, gap, at = token[0], text[at : token.start()], token.end()
        if _RECORD_ENDS.search(gap) or word == "</tr>":
            return
        if word == "\n":
            line_ends.append(token.start())
        elif line_ends and (shape := _DIGITS.sub("0", word)) in margin and (len(word) < 6 or not word.isdecimal()):
            # A log or a listing begins every line alike.
            margin.remove(shape)
        elif word[0] in "<[":
            bridging |= last_word(word.partition(" ")[0]) in VALUE_WORDS and word[1] != "/"
        elif bridging:
            skipped |= last_word(word) in VALUE_WORDS
            # A name that ends a line of other names is a column's.
            if line_ends and margin and not skipped and not _OPENS.search(text, end, line_ends[0]):
                bridging = False
                continue
            yield token.start()
            bridging = last_word(word) in _BRIDGES or bool(_SYNTAX.match(text, token.start()) and not role_of(word))
        elif _FIELD.match(text, token.start()):
            if last_word(word) in NAME_WORDS - {"type"} or role_of(word):
                return
            bridging = skipped = last_word(word) in VALUE_WORDS


def _words_of(line: str) -> list[str]:
    return [_DIGITS.sub("0", word) for word in _TOKEN.findall(line) if word[0] != "<"]


def _below(text: str, start: int, end: int) -> Iterator[int]:
    """Where the name's cell begins in each of the lines below."""
    if not (ends := _CELL_END.match(text, end)):
        return
    before = text[max(0, start - _LONGEST_LINE) : start].rpartition("\n")[2]
    after = text[end : end + _LONGEST_LINE].partition("\n")[0]
    header, left = before + text[start:end] + after, before.rstrip(_PADDING)[-1:]
    mark = ends["mark"] or (left if left and left in _MARKS else " ")
    split = _splitter(mark, wide="  " in header.strip())
    cells = [cell.span() for cell in split.finditer(header)]
    column = next((index for index, (low, high) in enumerate(cells) if low <= len(before) < high), None)
    if column is None or len(cells) < 2 or (mark == " " and not _HEADINGS.fullmatch(after)):
        return
    at, width = end + len(after), None
    while line := _ROW.match(text, at):
        at, row = line.end(), [cell.span() for cell in split.finditer(line[1])]
        if width is None:
            width, extra = len(row), len(cells) - len(row)
            if mark == " " and "  " not in header.strip() and '"' not in line[1]:
                return
            # What the table is wrapped in may add cells before its first line, and an index has no heading.
            column -= extra if extra > 0 or (extra == -1 and mark == " ") else 0
        if not (len(row) >= width > max(column, 1) and column >= 0):
            return
        cell = line[1][slice(*row[column])]
        yield line.start(1) + row[column][0] + len(cell) - len(cell.lstrip(_PADDING))


def _splitter(mark: str, *, wide: bool) -> re.Pattern[str]:
    if mark == " ":
        return re.compile(r"\S++(?: \S++)*+" if wide else r'"+[^"]*+"+(?= |\r?$)|\S++')
    if mark == "&":
        return re.compile(r"(?:^|(?<= & ))(?:(?! & ).)++")
    if mark in _BARS:
        return re.compile(f"[^{_BARS}]++")
    return re.compile(rf'(?:^|(?<={mark}))(?: ?"+[^"]*+"+(?={mark}|\r?$)|[^{mark}]*+)')
