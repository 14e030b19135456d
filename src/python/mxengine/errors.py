"""The exceptions of PEP 249, and which of them each of the engine's errors is."""

import builtins
import sys
import warnings


class Condition(Exception):
    """What errors and warnings have: the SQLCODE, which is negative for an error, and the SQLSTATE.

    `table`, `column` and `constraint` are what an error concerns, where that is known.
    """

    sqlcode: int = -8830
    sqlstate: str = "HY010"
    table: str | None = None
    column: str | None = None
    constraint: str | None = None


class Warning(Condition, builtins.Warning):
    """Given through the module `warnings`."""


class Error(Condition):
    pass


class InterfaceError(Error):
    pass


class DatabaseError(Error):
    pass


class DataError(DatabaseError):
    pass


class OperationalError(DatabaseError):
    pass


class IntegrityError(DatabaseError):
    pass


class InternalError(DatabaseError):
    pass


class ProgrammingError(DatabaseError):
    pass


class NotSupportedError(DatabaseError):
    pass


class StreamTimeout(OperationalError):
    """A fetch had no row within STREAM_TIMEOUT. Nothing is undone, and the cursor stays open."""


class TransactionAborted(OperationalError):
    """The whole transaction is undone, as by a deadlock. Roll back, and try it again."""


LOCK_TIMEOUT = -8551

_BY_CODE: dict[int, type[Error]] = {
    -1053: IntegrityError,
    -1083: IntegrityError,
    -3193: IntegrityError,
    -3243: OperationalError,
    -4122: IntegrityError,
    -8006: StreamTimeout,
    -8428: DataError,
    -8562: InternalError,
    -8606: TransactionAborted,
    -8616: TransactionAborted,
    -8830: ProgrammingError,
    -15015: DataError,
}
_BY_CLASS: dict[str, type[Error]] = {
    "0A": NotSupportedError,
    "21": DataError,
    "22": DataError,
    "23": IntegrityError,
    "24": ProgrammingError,
    "25": ProgrammingError,
    "44": IntegrityError,
}


def error_for(
    code: int,
    sqlstate: str,
    message: str,
    table: str | None = None,
    column: str | None = None,
    constraint: str | None = None,
) -> Error:
    # The numbers from 8000 to 8999 are those of the run time.
    otherwise = OperationalError if -9000 < code <= -8000 else ProgrammingError
    error = _BY_CODE.get(code, _BY_CLASS.get(sqlstate[:2], otherwise))(message)
    error.sqlcode, error.sqlstate = code, sqlstate
    error.table, error.column, error.constraint = table, column, constraint
    return error


def warn(code: int, sqlstate: str, message: str) -> None:
    """Gives a warning at the line that called into this package."""
    warning = Warning(message)
    warning.sqlcode, warning.sqlstate = code, sqlstate
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
