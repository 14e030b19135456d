"""A connection's prepared statements, which its cursors borrow."""

from collections.abc import Mapping, Sequence
from typing import Any

from mxengine import _native
from mxengine.errors import error_for

Parameters = Sequence[Any] | Mapping[str, Any]

# From mxengine.h: kinds of statement, and their traits.
OTHER, SELECT, EXPLAIN = 0, 1, 5
STREAMS, TAKES_ROWS, ONE_ROW_EACH, SETS_SESSION, LOCKS_ROWS = 1, 2, 4, 32, 64

_MOST_CACHED = 256


class Statements:
    def __init__(self, native: _native.Connection, is_polled: bool) -> None:
        self._native = native
        self._is_polled = is_polled
        self.idle: dict[str, _native.Statement] = {}  # the one that was used last comes last
        self.has_changes = False  # whether the open transaction may have written

    def borrow(self, sql: str) -> _native.Statement:
        statement = self.idle.pop(sql, None) if isinstance(sql, str) else None
        if statement is None:
            statement = self._native.prepare(sql, self._is_polled)
            if len(self.idle) >= _MOST_CACHED:
                del self.idle[next(iter(self.idle))]
        return statement

    def forget(self) -> None:
        """A statement keeps some of the settings that it was prepared under."""
        self.idle = {}


def values_for(statement: _native.Statement, parameters: Parameters) -> tuple[Any, ...]:
    if isinstance(parameters, (tuple, list)):
        return tuple(parameters)
    if isinstance(parameters, Mapping):
        try:
            return tuple([parameters[name or ""] for name in statement.names])
        except KeyError as error:
            name = f":{error.args[0]}" if error.args[0] else "?, which needs a sequence"
            raise error_for(-15016, "07001", f"There is no value for {name}.") from None
    if isinstance(parameters, Sequence) and not isinstance(parameters, (str, bytes)):
        return tuple(parameters)
    kind = type(parameters).__name__
    raise error_for(-15019, "07001", f"Parameters come in a sequence or a mapping, not a {kind}.")
