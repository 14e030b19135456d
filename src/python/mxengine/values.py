"""Rows, and the values that the extension passes as text."""

import functools
import json
import operator
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import IntEnum
from typing import Any, ClassVar, NamedTuple, SupportsIndex
from uuid import UUID

from mxengine.errors import error_for

Converter = Callable[[str], Any]


class Kind(IntEnum):
    """The type codes of `Cursor.description`: enum mx_type_kind."""

    NULL = 0
    BOOLEAN = 1
    SMALLINT = 2
    INTEGER = 3
    LARGEINT = 4
    NUMERIC = 5
    DECIMAL = 6
    REAL = 7
    DOUBLE = 8
    CHAR = 9
    VARCHAR = 10
    BLOB = 11
    DATE = 12
    TIME = 13
    TIMESTAMP = 14
    INTERVAL = 15
    TIMESTAMPTZ = 16
    JSON = 17
    UUID = 18


class Row(tuple[Any, ...]):
    """A tuple that is also read by name: `row["id"]` in either case, or `row.id`."""

    __slots__ = ()
    _names: ClassVar[tuple[str, ...]] = ()
    _places: ClassVar[dict[str, int]] = {}

    def __getitem__(self, key: str | SupportsIndex | slice) -> Any:
        if isinstance(key, str):
            place = self._places.get(key, self._places.get(key.lower()))
            if place is None:
                raise KeyError(key)
            return tuple.__getitem__(self, place)
        return tuple.__getitem__(self, key)

    def __reduce__(self) -> tuple[Any, ...]:
        return _make_row, (self._names, tuple(self))

    def keys(self) -> list[str]:
        return list(self._names)


@functools.lru_cache(maxsize=1024)
def _row_type(names: tuple[str, ...]) -> type[Row]:
    # Of columns with one name, the first wins.
    places = {name: place for place, name in reversed(list(enumerate(names)))}
    members: dict[str, Any] = {
        name: property(functools.partial(_value_at, place))
        for name, place in places.items()
        if not name.startswith("_") and name != "keys"
    }
    return type("Row", (Row,), {**members, "__slots__": (), "_names": names, "_places": places})


def _value_at(place: int, row: Row) -> Any:
    return tuple.__getitem__(row, place)


def _make_row(names: tuple[str, ...], values: tuple[Any, ...]) -> Row:
    return _row_type(names)(values)


class Column(NamedTuple):
    name: str
    type_code: Kind
    display_size: None
    internal_size: int | None
    precision: int | None
    scale: int | None
    null_ok: bool


class Layout(NamedTuple):
    """A statement's columns, in the order in which native/result.c reads this."""

    description: tuple[Column, ...]
    row_type: type[Row]
    converters: tuple[Converter | None, ...]


def _json_number(text: str) -> float | Decimal:
    """A float, unless that would change the number."""
    number = float(text)
    return number if repr(number) == text or Decimal(repr(number)) == Decimal(text) else Decimal(text)


def _json_integer(text: str) -> int | Decimal:
    """int() refuses very many digits."""
    return int(text) if len(text) < 600 else Decimal(text)


_CONVERTERS: dict[int, Converter] = {
    Kind.DATE: date.fromisoformat,
    Kind.TIME: time.fromisoformat,
    Kind.TIMESTAMP: datetime.fromisoformat,
    Kind.TIMESTAMPTZ: datetime.fromisoformat,
    Kind.JSON: json.JSONDecoder(parse_float=_json_number, parse_int=_json_integer).decode,
    Kind.UUID: UUID,
}
_MICROSECONDS = {2: 86_400_000_000, 3: 3_600_000_000, 4: 60_000_000, 5: 1_000_000}  # by mx_field


def _read_interval(first_field: int, text: str) -> timedelta:
    whole, _, fraction = text.lstrip("-").partition(".")
    fields = enumerate(re.split("[ :]", whole), first_field)
    total = sum(int(number) * _MICROSECONDS[field] for field, number in fields)
    total += int(fraction.ljust(6, "0"))
    try:
        return timedelta(microseconds=-total if text.startswith("-") else total)
    except OverflowError:
        raise error_for(-8411, "22003", f"The interval {text} is too long for a timedelta.") from None


def _converter(kind: int, precision: int, scale: int, first_field: int) -> Converter | None:
    if kind in (Kind.NUMERIC, Kind.DECIMAL):
        return Decimal if scale != 0 else int if precision > 18 else None
    if kind == Kind.INTERVAL and first_field in _MICROSECONDS:
        return functools.partial(_read_interval, first_field)
    return _CONVERTERS.get(kind)


def describe(columns: tuple[tuple[str, int, int, int, int, int, int], ...]) -> Layout:
    """A scale of -1 is one that varies."""
    description, converters = [], []
    for name, kind, length, precision, scale, nullable, first_field in columns:
        name = name.lower() if re.fullmatch("[A-Z_][A-Z0-9_]*", name) else name
        digits = (precision, scale) if precision > 0 and scale >= 0 else (None, None)
        description.append(Column(name, Kind(kind), None, length or None, *digits, bool(nullable)))
        converters.append(_converter(kind, precision, scale, first_field))
    names = tuple(column.name for column in description)
    return Layout(tuple(description), _row_type(names), tuple(converters))


def _write_json(value: Any) -> str:
    """As json.dumps, which has no way to write a Decimal's digits."""
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, dict):
        members = (f"{json.dumps(str(key))}:{_write_json(item)}" for key, item in value.items())
        return "{" + ",".join(members) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(_write_json, value)) + "]"
    return json.dumps(value)


def _adapt_json(value: Any) -> str:
    try:
        try:
            return json.dumps(value)
        except TypeError:
            return _write_json(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise error_for(-8434, "22032", f"The value cannot be written as JSON: {error}.") from None


def _adapt_interval(value: timedelta) -> str:
    size = abs(value)
    clock = (datetime.min + timedelta(0, size.seconds, size.microseconds)).time()
    return f"{'-' if value < size else ''}{size.days} {clock}"


def adapt(value: Any) -> tuple[Kind, str | bytes]:
    """The kind and the text of a parameter."""
    if isinstance(value, bool):
        return Kind.BOOLEAN, "TRUE" if value else "FALSE"
    if isinstance(value, (int, Decimal)):
        return Kind.NUMERIC, str(Decimal(value))
    if isinstance(value, (dict, list)):
        return Kind.JSON, _adapt_json(value)
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            return Kind.TIMESTAMP, value.isoformat(" ")
        return Kind.TIMESTAMPTZ, value.astimezone(timezone.utc).isoformat(" ")
    if isinstance(value, date):
        return Kind.DATE, value.isoformat()
    if isinstance(value, time) and value.tzinfo is None:
        return Kind.TIME, value.isoformat()
    if isinstance(value, timedelta):
        return Kind.INTERVAL, _adapt_interval(value)
    if isinstance(value, UUID):
        return Kind.UUID, str(value)
    if isinstance(value, (bytearray, memoryview)):
        return Kind.BLOB, bytes(value)
    if isinstance(value, SupportsIndex):
        return Kind.NUMERIC, str(operator.index(value))
    what = "a time with a zone" if isinstance(value, time) else f"of type {type(value).__name__}"
    raise error_for(-3242, "0A000", f"A parameter that is {what} is not supported.")
