"""What the engine can do, and how its connections are made and set."""

from typing import Any

from sqlalchemy import exc, schema
from sqlalchemy.engine import cursor, default
from sqlalchemy.pool import QueuePool

import mxengine
from mxengine.sqlalchemy import compilers, types
from mxengine.sqlalchemy.reflection import ReflectingDialect
from mxengine.statements import TAKES_ROWS

_LEVELS = ["AUTOCOMMIT", "READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]
_DATABASE_GONE = -8565


class ExecutionContext(default.DefaultExecutionContext):
    def fire_sequence(self, sequence: Any, type_: Any) -> Any:
        name = self.identifier_preparer.format_sequence(sequence)
        return self._execute_scalar(f"SELECT NEXT VALUE FOR {name}", type_)

    def post_exec(self) -> None:
        """Takes a dequeue's rows now. The ORM reads ahead, and a later fetch would escape commit()."""
        statement = self.cursor._statement
        if statement is None or not statement.traits & TAKES_ROWS:
            return
        most = statement.rows_allowed()
        if most < 0:
            raise exc.InvalidRequestError("A dequeue needs a limit, such as .limit(1).")
        description, rows = self.cursor.description, self.cursor.fetchmany(most)
        self.cursor_fetch_strategy = cursor.FullyBufferedCursorFetchStrategy(self.cursor, description, rows)


class Dialect(ReflectingDialect):
    name = "mxengine"
    driver = "mxengine"
    default_paramstyle = "named"  # so that GROUP BY sees the same parameter as the select list
    poolclass = QueuePool
    max_identifier_length = 128
    requires_name_normalize = True
    colspecs = types.COLSPECS
    construct_arguments = [(schema.Index, {"where": None})]

    preparer = compilers.Preparer
    statement_compiler = compilers.StatementCompiler
    ddl_compiler = compilers.DefinitionCompiler
    type_compiler = compilers.TypeCompiler
    execution_ctx_cls = ExecutionContext

    supports_statement_cache = True
    supports_comments = True
    supports_sequences = sequences_optional = True
    supports_identity_columns = True
    supports_default_values = supports_default_metavalue = True
    supports_empty_insert = False
    supports_multivalues_insert = True
    supports_native_boolean = supports_native_decimal = supports_native_uuid = True
    div_is_floordiv = False
    postfetch_lastrowid = False
    implicit_returning = True
    insert_returning = update_returning = delete_returning = True
    update_returning_multifrom = delete_returning_multifrom = True
    use_insertmanyvalues = True

    def __init__(
        self, json_serializer: Any = None, json_deserializer: Any = None, **options: Any
    ) -> None:
        if not hasattr(default.DefaultDialect, "insert_returning"):  # SQLAlchemy 1.4
            self.full_returning = True
            self._first_level = options.pop("isolation_level", None)
        super().__init__(**{"paramstyle": self.default_paramstyle, **options})
        self._json_serializer = json_serializer
        self._json_deserializer = json_deserializer

    @classmethod
    def import_dbapi(cls) -> Any:
        return mxengine

    dbapi = import_dbapi

    def create_connect_args(self, url: Any) -> Any:
        """The query of the URL has the settings, as in ?durability=write."""
        if url.host or url.username or url.port:
            raise exc.ArgumentError("A URL is mxengine:///relative/path or mxengine:////absolute/path.")
        return [url.database or None], dict(url.query)

    def on_connect(self) -> Any:
        level = getattr(self, "_first_level", None)
        return level and (lambda connection: self.set_isolation_level(connection, level))

    def _get_server_version_info(self, connection: Any) -> Any:
        return tuple(map(int, mxengine.__version__.split(".")))

    def get_isolation_level_values(self, connection: Any) -> list[str]:
        return _LEVELS

    def get_isolation_level(self, connection: Any) -> str:
        return str(connection.setting("ISOLATION_LEVEL")).upper().replace("_", " ")

    def detect_autocommit_setting(self, connection: Any) -> bool:
        return bool(connection.autocommit)

    def set_isolation_level(self, connection: Any, level: str) -> None:
        connection = getattr(connection, "dbapi_connection", connection)
        level = level.replace("_", " ")
        if level not in _LEVELS:
            raise exc.ArgumentError(f"The isolation level {level} is none of {', '.join(_LEVELS)}.")
        connection.rollback()
        connection.autocommit = level == "AUTOCOMMIT"
        if level != "AUTOCOMMIT":
            connection.execute(f"CONTROL QUERY DEFAULT ISOLATION_LEVEL '{level}'")

    def do_ping(self, connection: Any) -> bool:
        with connection.cursor() as ping:
            ping.execute("SELECT 1").fetchall()
        connection.rollback()
        return True

    def is_disconnect(self, error: Any, connection: Any, _: Any) -> bool:
        is_closed = connection is not None and connection.closed
        return is_closed or getattr(error, "sqlcode", 0) == _DATABASE_GONE
