"""The dialect's methods that read INFORMATION_SCHEMA."""

import itertools
import operator
from typing import Any

from sqlalchemy import exc
from sqlalchemy.engine import default, reflection

from mxengine.sqlalchemy.types import reflected

Found = list[dict[str, Any]]

_KEYS = """
    SELECT c.constraint_name AS name, k.column_name, u.table_schema AS parent_schema,
           u.table_name AS parent, u.column_name AS parent_column, r.update_rule, r.delete_rule
    FROM information_schema.table_constraints c
    JOIN information_schema.key_column_usage k
        USING (constraint_catalog, constraint_schema, constraint_name)
    LEFT JOIN information_schema.referential_constraints r
        USING (constraint_catalog, constraint_schema, constraint_name)
    LEFT JOIN (SELECT constraint_catalog, constraint_schema, constraint_name, table_schema,
                      table_name, column_name, ordinal_position
               FROM information_schema.key_column_usage
               UNION ALL
               SELECT index_catalog, index_schema, index_name, table_schema,
                      table_name, column_name, ordinal_position
               FROM information_schema.index_columns) u
        ON (u.constraint_catalog, u.constraint_schema, u.constraint_name, u.ordinal_position) =
           (r.unique_constraint_catalog, r.unique_constraint_schema, r.unique_constraint_name,
            k.position_in_unique_constraint)
    WHERE (c.table_catalog, c.table_schema, c.table_name) = (?, ?, ?) AND c.constraint_type = ?
    ORDER BY name, k.ordinal_position"""
_OF_TABLE = "WHERE (table_catalog, table_schema, table_name) = (?, ?, ?)"


def _cached(method: Any) -> Any:
    method.__annotations__ = {}  # SQLAlchemy 1.4 cannot copy a signature that has them
    return reflection.cache(method)


class ReflectingDialect(default.DefaultDialect):
    def _place(self, connection: Any, schema: str | None, *names: str) -> tuple[str, ...]:
        """The catalog, the schema and the names, as they are stored."""
        driver = connection.connection
        stored = [self.denormalize_name(name) for name in names]
        return driver.setting("CATALOG"), self.denormalize_name(schema) or driver.setting("SCHEMA"), *stored

    def _rows(self, connection: Any, sql: str, values: tuple[str, ...]) -> list[Any]:
        return list(connection.exec_driver_sql(sql, values))

    def _names(self, connection: Any, schema: str | None, kind: str, view: str, test: str) -> Any:
        sql = f"""SELECT {kind}_name FROM information_schema.{view}
                  WHERE ({kind}_catalog, {kind}_schema) = (?, ?) AND {test} ORDER BY 1"""
        rows = self._rows(connection, sql, self._place(connection, schema))
        return [self.normalize_name(row[0]) for row in rows]

    def _of_table(self, connection: Any, table: str, schema: str | None, sql: str, *more: str) -> Any:
        rows = self._rows(connection, sql, self._place(connection, schema, table) + more)
        if not rows and not self.has_table(connection, table, schema):
            raise exc.NoSuchTableError(f"{schema}.{table}" if schema else table)
        return rows

    def _get_default_schema_name(self, connection: Any) -> Any:
        return self.normalize_name(self._place(connection, None)[1])

    @_cached
    def get_schema_names(self, connection: Any, **options: Any) -> Any:
        sql = "SELECT schema_name FROM information_schema.schemata WHERE catalog_name = ? ORDER BY 1"
        rows = self._rows(connection, sql, self._place(connection, None)[:1])
        return [self.normalize_name(row[0]) for row in rows]

    @_cached
    def get_table_names(self, connection: Any, schema: Any = None, **options: Any) -> Any:
        return self._names(connection, schema, "table", "tables", "table_type <> 'VIEW'")

    @_cached
    def get_view_names(self, connection: Any, schema: Any = None, **options: Any) -> Any:
        return self._names(connection, schema, "table", "views", "TRUE")

    @_cached
    def get_sequence_names(self, connection: Any, schema: Any = None, **options: Any) -> Any:
        return self._names(connection, schema, "sequence", "sequences", "TRUE")

    @_cached
    def has_table(self, connection: Any, table_name: str, schema: Any = None, **options: Any) -> bool:
        sql = f"SELECT 1 FROM information_schema.tables {_OF_TABLE}"
        return bool(self._rows(connection, sql, self._place(connection, schema, table_name)))

    @_cached
    def has_sequence(self, connection: Any, name: str, schema: Any = None, **options: Any) -> bool:
        stored = self.normalize_name(self.denormalize_name(name))
        return stored in self.get_sequence_names(connection, schema)

    @_cached
    def get_view_definition(self, connection: Any, name: str, schema: Any = None, **_: Any) -> Any:
        sql = f"SELECT view_definition FROM information_schema.views {_OF_TABLE}"
        rows = self._rows(connection, sql, self._place(connection, schema, name))
        if not rows:
            raise exc.NoSuchTableError(name)
        return rows[0][0]

    def _comments(self, connection: Any, table: str, schema: str | None) -> dict[str | None, str]:
        sql = """SELECT column_name, comment_text FROM information_schema.comments
                 WHERE (object_catalog, object_schema, object_name) = (?, ?, ?)
                 AND object_type IN ('TABLE', 'VIEW', 'COLUMN')"""
        return {column: text for column, text in self._of_table(connection, table, schema, sql)}

    @_cached
    def get_table_comment(self, connection: Any, table: str, schema: Any = None, **_: Any) -> Any:
        return {"text": self._comments(connection, table, schema).get(None)}

    @_cached
    def get_columns(self, connection: Any, table: str, schema: Any = None, **_: Any) -> Found:
        sql = f"SELECT * FROM information_schema.columns {_OF_TABLE} ORDER BY ordinal_position"
        comments = self._comments(connection, table, schema)
        columns = []
        for row in self._of_table(connection, table, schema, sql):
            column = {
                "name": self.normalize_name(row.column_name),
                "type": reflected(row),
                "nullable": row.is_nullable == "YES",
                "default": row.column_default,
                "autoincrement": row.is_identity == "YES",
                "comment": comments.get(row.column_name),
            }
            if row.is_identity == "YES":
                column["identity"] = {
                    "always": row.identity_generation == "ALWAYS",
                    "start": int(row.identity_start),
                    "increment": int(row.identity_increment),
                    "minvalue": int(row.identity_minimum),
                    "maxvalue": int(row.identity_maximum),
                }
            columns.append(column)
        return columns

    def _grouped(self, rows: list[Any]) -> list[tuple[Any, list[Any], list[Any]]]:
        """For each name among the rows: that, its rows, and their columns."""
        groups = [list(group) for _, group in itertools.groupby(rows, operator.attrgetter("name"))]
        normal = self.normalize_name
        return [(normal(it[0].name), it, [normal(row.column_name) for row in it]) for it in groups]

    @_cached
    def get_pk_constraint(self, connection: Any, table: str, schema: Any = None, **_: Any) -> Any:
        keys = self._grouped(self._of_table(connection, table, schema, _KEYS, "PRIMARY KEY"))
        name, _rows, columns = keys[0] if keys else (None, [], [])
        return {"name": name, "constrained_columns": columns}

    @_cached
    def get_unique_constraints(self, connection: Any, table: str, schema: Any = None, **_: Any) -> Found:
        keys = self._grouped(self._of_table(connection, table, schema, _KEYS, "UNIQUE"))
        return [{"name": name, "column_names": columns} for name, _rows, columns in keys]

    @_cached
    def get_foreign_keys(self, connection: Any, table: str, schema: Any = None, **_: Any) -> Found:
        keys = []
        for name, rows, columns in self._grouped(
            self._of_table(connection, table, schema, _KEYS, "FOREIGN KEY")
        ):
            parent_schema = self.normalize_name(rows[0].parent_schema)
            is_implied = schema is None and parent_schema == self.default_schema_name
            rules = {"onupdate": rows[0].update_rule, "ondelete": rows[0].delete_rule}
            keys.append(
                {
                    "name": name,
                    "constrained_columns": columns,
                    "referred_schema": None if is_implied else parent_schema,
                    "referred_table": self.normalize_name(rows[0].parent),
                    "referred_columns": [self.normalize_name(row.parent_column) for row in rows],
                    "options": {key: rule for key, rule in rules.items() if rule != "NO ACTION"},
                }
            )
        return keys

    @_cached
    def get_check_constraints(self, connection: Any, table: str, schema: Any = None, **_: Any) -> Found:
        sql = f"""SELECT constraint_name, check_clause FROM information_schema.table_constraints
                  NATURAL JOIN information_schema.check_constraints {_OF_TABLE} ORDER BY 1"""
        rows = self._of_table(connection, table, schema, sql)
        return [{"name": self.normalize_name(name), "sqltext": text} for name, text in rows]

    @_cached
    def get_indexes(self, connection: Any, table: str, schema: Any = None, **_: Any) -> Found:
        sql = f"""SELECT index_name AS name, * FROM information_schema.indexes
                  NATURAL JOIN information_schema.index_columns {_OF_TABLE}
                  ORDER BY name, ordinal_position"""
        indexes = []
        for name, rows, columns in self._grouped(self._of_table(connection, table, schema, sql)):
            index = {"name": name, "unique": rows[0].is_unique == "YES", "column_names": columns}
            parts = [row.expression or column for row, column in zip(rows, columns)]
            if None in columns:
                index["expressions"] = parts
            descending = [part for part, row in zip(parts, rows) if row.sort_order == "DESC"]
            if descending:
                index["column_sorting"] = dict.fromkeys(descending, ("desc",))
            condition = rows[0].filter_condition
            index["dialect_options"] = {} if condition is None else {"mxengine_where": condition}
            indexes.append(index)
        return indexes
