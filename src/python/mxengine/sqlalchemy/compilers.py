"""Where mxengine's SQL differs from what SQLAlchemy writes by default."""

import re
from typing import Any

from sqlalchemy import exc, types
from sqlalchemy.sql import compiler, expression

from mxengine import _native


class Preparer(compiler.IdentifierPreparer):
    reserved_words = {word.lower() for word in _native.reserved_words()}
    legal_characters = re.compile(r"^[A-Za-z0-9_]+\Z")


class TypeCompiler(compiler.GenericTypeCompiler):
    def visit_TIMESTAMP(self, type_: Any, **options: Any) -> str:
        return "TIMESTAMPTZ" if type_.timezone else "TIMESTAMP"

    visit_DATETIME = visit_TIMESTAMP

    def visit_TIME(self, type_: Any, **options: Any) -> str:
        return "TIME(6) WITH TIME ZONE" if type_.timezone else "TIME(6)"

    def visit_FLOAT(self, type_: Any, **options: Any) -> str:
        return "DOUBLE PRECISION"

    visit_DOUBLE = visit_FLOAT

    def visit_CLOB(self, type_: Any, **options: Any) -> str:
        return "TEXT"

    visit_NCLOB = visit_CLOB

    def visit_BINARY(self, type_: Any, **options: Any) -> str:
        return "BLOB"

    visit_VARBINARY = visit_BINARY

    def visit_NVARCHAR(self, type_: Any, **options: Any) -> Any:
        return self.visit_VARCHAR(type_, **options)

    def visit_JSON(self, type_: Any, **options: Any) -> str:
        return "JSON"

    def visit_UUID(self, type_: Any, **options: Any) -> str:
        return "UUID"

    def visit_INTERVAL(self, type_: Any, **options: Any) -> str:
        return "INTERVAL DAY(9) TO SECOND(6)"


class StatementCompiler(compiler.SQLCompiler):
    def bindparam_string(self, name: str, **options: Any) -> Any:
        if not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*|%\\(.*\\)s", name):
            options["escaped_from"], name = name, f"p{name.encode().hex()}"
        return super().bindparam_string(name, **options)

    def visit_date_trunc_func(self, function: Any, **options: Any) -> str:
        """The engine needs the unit when it prepares the statement."""
        unit, *rest = function.clauses
        values = [self.process(unit, **{**options, "literal_execute": True})]
        return f"DATE_TRUNC({', '.join(values + [self.process(it, **options) for it in rest])})"

    def limit_clause(self, select: Any, **options: Any) -> str:
        clauses = {"LIMIT": select._limit_clause, "OFFSET": select._offset_clause}
        said = ((word, value) for word, value in clauses.items() if value is not None)
        return "".join(f" {word} {self.process(value, **options)}" for word, value in said)

    def for_update_clause(self, select: Any, **options: Any) -> str:
        lock = select._for_update_arg
        text = " FOR SHARE" if lock.read else " FOR UPDATE"
        if lock.of:
            tables = dict.fromkeys(getattr(item, "table", item) for item in lock.of)
            names = (self.process(it, ashint=True, use_schema=False, **options) for it in tables)
            text += f" OF {', '.join(names)}"
        return text + (" NOWAIT" if lock.nowait else " SKIP LOCKED" if lock.skip_locked else "")

    def returning_clause(self, statement: Any, columns: Any, **options: Any) -> Any:
        if "populate_result_map" in options:  # SQLAlchemy 2
            return super().returning_clause(statement, columns, **options)
        columns = expression._select_iterables(columns)
        return "RETURNING " + ", ".join(self._label_returning_column(statement, c) for c in columns)

    def _other_tables(self, tables: Any, hints: Any, options: dict[str, Any]) -> str:
        options = {**options, "asfrom": True, "fromhints": hints}
        return ", ".join(table._compiler_dispatch(self, **options) for table in tables)

    def update_from_clause(self, _: Any, __: Any, tables: Any, hints: Any, **options: Any) -> str:
        return f"FROM {self._other_tables(tables, hints, options)}"

    def delete_extra_from_clause(self, _: Any, __: Any, tables: Any, hints: Any, **options: Any) -> str:
        return f"USING {self._other_tables(tables, hints, options)}"

    def visit_sequence(self, sequence: Any, **options: Any) -> str:
        return f"NEXT VALUE FOR {self.preparer.format_sequence(sequence)}"

    def visit_now_func(self, function: Any, **options: Any) -> str:
        return "NOW()"

    def visit_aggregate_strings_func(self, function: Any, **options: Any) -> str:
        return f"STRING_AGG{self.function_argspec(function, **options)}"

    def visit_empty_set_expr(self, element_types: Any, **options: Any) -> str:
        return f"SELECT {', '.join('NULL' for _ in element_types or [None])} WHERE FALSE"

    def _binary(self, binary: Any, operator: str, options: dict[str, Any]) -> str:
        return str(self._generate_generic_binary(binary, f" {operator} ", **options))

    def visit_bitwise_xor_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        raise exc.CompileError("Operators on bits are not supported, and ^ would be a power.")

    def visit_ilike_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return self._like(binary, "ILIKE", options)

    def visit_not_ilike_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return self._like(binary, "NOT ILIKE", options)

    def _like(self, binary: Any, operator: str, options: dict[str, Any]) -> str:
        escape = binary.modifiers.get("escape")
        ending = f" ESCAPE {self.render_literal_value(escape, types.String())}" if escape else ""
        return self._binary(binary, operator, options) + ending

    def _regexp(self, name: str, binary: Any, options: dict[str, Any], *more: Any) -> str:
        flags = binary.modifiers["flags"]
        values = [self.process(value, **options) for value in (binary.left, binary.right, *more)]
        if flags is not None:
            values.append(self.process(expression.literal(getattr(flags, "value", flags)), **options))
        return f"{name}({', '.join(values)})"

    def visit_regexp_match_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return self._regexp("REGEXP_LIKE", binary, options)

    def visit_not_regexp_match_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return self._regexp("NOT REGEXP_LIKE", binary, options)

    def visit_regexp_replace_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        replacement = [binary.modifiers["replacement"]] if "replacement" in binary.modifiers else []
        return self._regexp("REGEXP_REPLACE", binary, options, *replacement)

    def _json_member(self, binary: Any, operator: str, options: dict[str, Any]) -> str:
        if binary.type._type_affinity is types.JSON:
            return self._binary(binary, operator, {**options, "eager_grouping": True})
        text = self._binary(binary, operator + ">", {**options, "eager_grouping": True})
        if binary.type._type_affinity is types.String:
            return text
        return f"CAST({text} AS {self.dialect.type_compiler.process(binary.type)})"

    def visit_json_getitem_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return self._json_member(binary, "->", options)

    def visit_json_path_getitem_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return self._json_member(binary, "#>", options)


class DefinitionCompiler(compiler.DDLCompiler):
    def get_column_specification(self, column: Any, **options: Any) -> str:
        type_name = self.dialect.type_compiler.process(column.type, type_expression=column)
        text = f"{self.preparer.format_column(column)} {type_name}"
        default = self.get_column_default_string(column)
        has_own_numbers = column.default is not None and not getattr(column.default, "optional", False)
        if column.identity is not None:
            text += f" {self.process(column.identity)}"
        elif column.computed is not None:
            text += f" {self.process(column.computed)}"
        elif default is not None:
            text += f" DEFAULT {default}"
        elif column is column.table._autoincrement_column and not has_own_numbers:
            text += " GENERATED BY DEFAULT AS IDENTITY"
        return text if column.nullable else f"{text} NOT NULL"

    def visit_create_index(self, create: Any, **options: Any) -> str:
        text = str(super().visit_create_index(create, **options))
        where = create.element.dialect_options["mxengine"]["where"]
        if where is None:
            return text
        if not isinstance(where, str):
            where = self.sql_compiler.process(where, include_table=False, literal_binds=True)
        return f"{text} WHERE {where}"
