"""The store's statements, turned from SQLite's spelling into PostgreSQL's by sqlglot.

A statement keeps to what both databases mean alike. Beyond standard SQL it may use ``?`` and ``?1``, ``rowid``,
``IS``, ``iif``, ``instr``, ``LIMIT`` with -1, a number as a condition, ``INDEXED BY``, ``CROSS JOIN ... ON``,
``json_group_array``, ``json_each``, and ``json_extract``, which gives text unless it is cast. Where a sorted column
can be NULL, it says ``NULLS FIRST`` or ``NULLS LAST``.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import sqlglot
from sqlglot import exp

#: PostgreSQL's text cannot hold NUL. It is stored as this noncharacter and "0", and the noncharacter as itself and "1".
ESCAPE = "\ufdd0"
_PARAMETER = re.compile(r"'(?:[^']|'')*'|\?(\d*)")
#: A plus before a column keeps SQLite from using its index.
_HINT = re.compile(r"(?<= )\+(?=[a-z])")
_TRIGGER = re.compile(r"CREATE TRIGGER (\w+) (AFTER .+? ON \w+)\s+WHEN (.+?)\s+BEGIN\s(.+);\s*END;?", re.DOTALL)
_TYPES = {exp.DType.INT: "bigint", exp.DType.TEXT: 'text COLLATE "C"'}
_NUMBERS = (exp.Column, exp.Literal, exp.StrPosition)


class Translated(NamedTuple):
    sql: str
    #: The places of the parameters that are JSON lists, and are to be sent as arrays.
    lists: tuple[int, ...]


def escaped(text: str) -> str:
    return text.replace(ESCAPE, f"{ESCAPE}1").replace("\0", f"{ESCAPE}0")


def unescaped(text: str) -> str:
    return text.replace(f"{ESCAPE}0", "\0").replace(f"{ESCAPE}1", ESCAPE)


@lru_cache(maxsize=2048)
def translated(sql: str) -> Translated:
    if trigger := _TRIGGER.fullmatch(sql.strip()):
        return Translated(_trigger(*trigger.groups()), ())
    numbers, sql = count(1), _HINT.sub("", sql)
    tree = sqlglot.parse_one(
        _PARAMETER.sub(lambda found: found[0] if found[1] is None else f":p{found[1] or next(numbers)}", sql), "sqlite"
    )
    lists = tuple({int(name[1:]) - 1 for each in tree.find_all(exp.In) if (name := _list_in(each))})
    # Innermost first, because a node is rewritten from its finished parts.
    for node in reversed(list(tree.walk())):
        if (new := _rewritten(node, sorts_nulls=" NULLS " in sql)) is not node:
            node.replace(new)
    return Translated(_spelled(tree), lists)


def _spelled(node: exp.Expr) -> str:
    return node.sql("postgres", identify=True, comments=False)


def _raw(template: str, *parts: exp.Expr) -> exp.Expr:
    return exp.Var(this=template.format(*map(_spelled, parts)))


def _list_in(node: exp.In) -> str | None:
    """The parameter of ``IN (SELECT value FROM json_each(?))``."""
    source = (query := node.args.get("query")) and query.this.args.get("from_")
    function = source and source.this.this
    given = function.expressions[0] if isinstance(function, exp.Anonymous) else None
    return given.name if isinstance(given, exp.Placeholder) else None


def _rewritten(node: exp.Expr, *, sorts_nulls: bool) -> exp.Expr:
    for key in _conditions_of(node):
        if isinstance(condition := node.args.get(key), _NUMBERS):
            node.set(key, exp.NEQ(this=condition, expression=exp.Literal.number(0)))
    match node:
        case exp.Placeholder() if not (node.parent and node.parent.name == "json_each"):
            return exp.Var(this=f"${node.name[1:]}")
        case exp.In() if name := _list_in(node):
            return _raw(f"{{}} = ANY(${name[1:]})", node.this)
        case exp.In() if not (node.expressions or node.args.get("query")):
            return exp.false()
        case exp.Limit() if isinstance(node.expression, exp.Var):
            node.set("expression", _raw("nullif({}::bigint, -1)", node.expression))
        case exp.Ordered() if not sorts_nulls:
            # PostgreSQL's own order, which is the one that its indexes have.
            node.set("nulls_first", bool(node.args.get("desc")))
        case exp.Table():
            node.set("indexed", None)
        case exp.Join() if node.args.get("on") and node.kind == "CROSS":
            node.set("kind", None)
        case exp.Subquery() if isinstance(node.parent, exp.From) and not node.alias:
            node.set("alias", exp.TableAlias(this=exp.to_identifier("found")))
        case exp.Like():
            return exp.ILike(**node.args)
        case exp.ColumnDef() if node.kind and node.kind.this in _TYPES:
            node.set("kind", exp.Var(this=_TYPES[node.kind.this]))
        case exp.JSONExtractScalar():
            path = ",".join(str(part.this) for part in node.expression.expressions[1:])
            function = "json_number" if isinstance(node.parent, exp.Cast) else "json_text"
            return _raw(f"{function}({{}}, '{{{{{path}}}}}')", node.this)
        case exp.Cast() if node.to.this == exp.DType.INT:
            return _raw("trunc({})::bigint", node.this)
        case exp.Cast() if node.to.this == exp.DType.VARBINARY:
            return _raw(f"convert_to(replace({{}}, '{ESCAPE}1', '{ESCAPE}'), 'UTF8')", node.this)
        case exp.JSONArrayAgg():
            return _raw(f"replace(coalesce(json_agg({{}})::text, '[]'), '{ESCAPE}0', '\\u0000')", node.this)
    return node


def _conditions_of(node: exp.Expr) -> tuple[str, ...]:
    if isinstance(node, exp.Connector):
        return "this", "expression"
    compares = isinstance(node.parent, exp.Case) and node.parent.this
    tests = isinstance(node, exp.Where | exp.Having | exp.Not) or (isinstance(node, exp.If) and not compares)
    return ("this",) if tests else ()


def _trigger(name: str, event: str, condition: str, body: str) -> str:
    statements = "".join(f"{translated(each).sql}; " for each in re.sub("--.*", "", body).split(";"))
    return (
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        f"IF ({translated(f'SELECT {condition}').sql}) THEN {statements}END IF; RETURN NULL; END $$; "
        f"CREATE TRIGGER {name} {event} FOR EACH ROW EXECUTE FUNCTION {name}()"
    )
