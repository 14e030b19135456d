"""Streams and dequeues as things to select from."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import and_, inspect, literal
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.expression import Alias, ClauseElement
from sqlalchemy.sql.visitors import InternalTraversal

_TABLE, _EXPRESSION = "<table>", "<expression>"


class _Source(Alias):
    """An alias of a table, whose text in FROM is its own."""

    inherit_cache = True
    _cache_key_traversal = [
        *Alias._traverse_internals,
        ("pieces", InternalTraversal.dp_plain_obj),
        ("expressions", InternalTraversal.dp_clauseelement_tuple),
    ]
    pieces: tuple[str | tuple[str], ...]  # a name to quote is in a tuple
    expressions: tuple[Any, ...]


def _source(table: Any, name: str | None, pieces: list[Any], values: list[Any]) -> Any:
    table = getattr(inspect(table), "local_table", table)
    source = _Source._construct(table, name=name or table.name)
    values = [getattr(value, "__clause_element__", lambda: value)() for value in values]
    source.pieces = tuple(pieces)
    source.expressions = tuple(it if isinstance(it, ClauseElement) else literal(it) for it in values)
    return source


def stream(table: Any, *, subscription: str | None = None, name: str | None = None) -> Any:
    """STREAM(table), for a Table or a mapped class."""
    ending = [] if subscription is None else ["SUBSCRIPTION", (subscription,)]
    return _source(table, name, ["STREAM(", _TABLE, ")", *ending], [])


def dequeue(
    table: Any,
    *where: Any,
    wait: bool = True,
    skip_conflict: bool = True,
    on_rollback: Mapping[str, Any] | None = None,
    ordered_per: Sequence[Any] = (),
    name: str | None = None,
) -> Any:
    """(DELETE FROM STREAM(table) ...), for a Table or a mapped class; no STREAM without `wait`.

    The conditions, and the values of SET ON ROLLBACK, are written with the table's own columns.
    """
    pieces: list[Any] = ["(DELETE FROM", *(["STREAM(", _TABLE, ")"] if wait else [_TABLE])]
    values = list((on_rollback or {}).values())
    for place, column in enumerate(on_rollback or {}):
        pieces += ["," if place else "SET ON ROLLBACK", (column,), "=", _EXPRESSION]
    if where:
        pieces += ["WHERE", _EXPRESSION]
        values.append(and_(*where))
    if skip_conflict:
        pieces.append("FOR SKIP CONFLICT ACCESS")
    for place, key in enumerate(ordered_per):
        pieces += ["," if place else "ORDERED PER (", (key.name,)]
    return _source(table, name, [*pieces, "))" if ordered_per else ")"], values)


def _compile(source: _Source, compiler: Any, **options: Any) -> str:
    if not options.get("asfrom"):
        return str(compiler.visit_alias(source, **options))
    expressions = iter(source.expressions)

    def spell(piece: str | tuple[str]) -> Any:
        if isinstance(piece, tuple):
            return compiler.preparer.quote(piece[0])
        if piece == _EXPRESSION:
            return compiler.process(next(expressions))
        return compiler.preparer.format_table(source.element) if piece == _TABLE else piece

    return " ".join(map(spell, [*source.pieces, "AS", (source.name,)]))


compiles(_Source, "mxengine")(_compile)
