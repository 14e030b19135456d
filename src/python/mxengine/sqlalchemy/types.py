"""The types whose values the driver takes or gives otherwise than SQLAlchemy expects."""

import json
from decimal import Decimal
from typing import Any

from sqlalchemy import types
from sqlalchemy.sql import sqltypes, type_api

from mxengine.values import adapt


class Json(types.JSON):
    """The driver decodes JSON itself."""

    def result_processor(self, dialect: Any, type_code: Any) -> Any:
        decode = dialect._json_deserializer
        return decode and (lambda value: value if value is None else decode(json.dumps(value)))


class JsonPath(types.JSON.JSONPathType):
    @staticmethod
    def _spell(path: Any) -> str:
        return "{" + ",".join(json.dumps(step, ensure_ascii=False) for step in path) + "}"

    def bind_processor(self, dialect: Any) -> Any:
        return self._spell

    def literal_processor(self, dialect: Any) -> Any:
        return lambda path: types.String().literal_processor(dialect)(self._spell(path))


class Interval(type_api.NativeForEmulated, sqltypes._AbstractInterval):
    __visit_name__ = "INTERVAL"
    native = True

    @classmethod
    def adapt_emulated_to_native(cls, interval: Any, **options: Any) -> Any:
        return cls()

    def literal_processor(self, dialect: Any) -> Any:
        return lambda value: f"INTERVAL '{adapt(value)[1]!s}' DAY(9) TO SECOND(6)"

    @property
    def _type_affinity(self) -> Any:
        return types.Interval


class _Number:
    """A number comes as an int, a Decimal or a float, by the type that the engine has given it."""

    asdecimal: bool
    _effective_decimal_return_scale: int

    def bind_processor(self, dialect: Any) -> None:
        return None

    def _convert(self, value: Any) -> Any:
        if value is None or not self.asdecimal:
            return None if value is None else float(value)
        if isinstance(value, float):
            return Decimal(f"{value:.{self._effective_decimal_return_scale}f}")
        return Decimal(value)

    def result_processor(self, dialect: Any, type_code: Any) -> Any:
        return self._convert


class Numeric(_Number, types.Numeric):
    pass


class Float(_Number, types.Float):
    pass


def _literal_as(base: Any, keyword: str) -> Any:
    def literal_processor(self: Any, dialect: Any) -> Any:
        zone = "TZ" if getattr(self, "timezone", False) else ""
        return lambda value: f"{keyword}{zone} '{value}'"

    return type(base.__name__, (base,), {"literal_processor": literal_processor})


COLSPECS = {
    types.JSON: Json,
    types.JSON.JSONPathType: JsonPath,
    types.Interval: Interval,
    types.Numeric: Numeric,
    types.Float: Float,
    types.Date: _literal_as(types.Date, "DATE"),
    types.Time: _literal_as(types.Time, "TIME"),
    types.DateTime: _literal_as(types.DateTime, "TIMESTAMP"),
}


def reflected(column: Any) -> Any:
    """The type of a row of INFORMATION_SCHEMA.COLUMNS."""
    name, length = column.data_type, column.character_maximum_length
    if name in ("NUMERIC", "DECIMAL"):
        digits = (column.numeric_precision, column.numeric_scale) if "(" in column.column_type else ()
        return getattr(types, name)(*digits)
    if name in ("CHARACTER", "CHARACTER VARYING") and length:
        return (types.CHAR if name == "CHARACTER" else types.VARCHAR)(length)
    if name.startswith("TIMESTAMP"):
        return types.TIMESTAMP(timezone=name != "TIMESTAMP")
    return {
        "BIGINT": types.BIGINT,
        "BINARY LARGE OBJECT": types.BLOB,
        "CHARACTER VARYING": types.TEXT,
        "DOUBLE PRECISION": types.FLOAT,
        "INTERVAL": Interval,
        "UUID": getattr(types, "UUID", types.NullType),
    }.get(name, getattr(types, name, types.NullType))()
