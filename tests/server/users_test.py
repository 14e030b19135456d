"""Logging in, and privileges on every path to a row."""

import base64
import contextlib
import os
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
from psycopg import errors

from common import QUEUE, TAKE, Raw, await_waiters, connect, packet, rows
from serving import PROGRAMS, free_port, log_of, mxci, refusal, serving
from tap import raises, same

SCHEMA = f"""{QUEUE}; CREATE TABLE secrets (k INT PRIMARY KEY, s TEXT); CREATE SEQUENCE numbers;
    CREATE SUBSCRIPTION sub ON q; INSERT INTO q (n) VALUES (1);
    INSERT INTO secrets VALUES (1, '5'), (2, 'hidden');
    CREATE VIEW shown AS SELECT * FROM secrets WHERE k < (SELECT MAX(k) FROM secrets); CREATE VIEW first AS
    SELECT * FROM secrets WHERE MOD(k, 2) = 1; CREATE USER ann PASSWORD 'pässword'"""

# Each statement, and the least that it needs.
NEEDS = {
    "SELECT COUNT(*) FROM q": "SELECT ON q",
    "WITH w AS (TABLE q) SELECT 1 WHERE EXISTS (TABLE w)": "SELECT ON q",
    "SELECT n FROM (WITH unread AS (SELECT 1 FROM q a, q b) SELECT 1) d, q": "SELECT ON q",
    "EXPLAIN TABLE q": "SELECT ON q",
    "SELECT n FROM STREAM(CHANGES OF q) LIMIT 1": "SELECT ON q",
    "SELECT * FROM BACKLOG(sub)": "SELECT ON q",
    "SELECT n FROM STREAM(q) SUBSCRIPTION sub LIMIT 1": "SELECT ON q; USAGE ON SUBSCRIPTION sub",
    "SELECT n FROM (DELETE FROM q) AS d": "SELECT ON q; DELETE ON q",
    f"{TAKE} LIMIT 1": "SELECT ON q; DELETE ON q; UPDATE ON q",
    "SELECT n FROM q FOR UPDATE": "SELECT ON q; UPDATE ON q",
    "LOCK TABLE q IN SHARE MODE": "UPDATE ON q",
    "INSERT INTO q (n) VALUES (2)": "INSERT ON q",
    "INSERT INTO q (n) VALUES (2) RETURNING n": "INSERT ON q; SELECT ON q",
    "INSERT INTO q (n) SELECT k FROM secrets": "INSERT ON q; SELECT ON secrets",
    "UPDATE q SET n = 0": "UPDATE ON q",
    "UPDATE q SET n = n + 1": "UPDATE ON q; SELECT ON q",
    "DELETE FROM q WHERE n = 1": "DELETE ON q; SELECT ON q",
    "MERGE INTO q USING (VALUES (1)) v (m) ON n = m WHEN MATCHED THEN DELETE": "DELETE ON q; SELECT ON q",
    "UPSERT INTO secrets VALUES (1, 'x')": "INSERT ON secrets; UPDATE ON secrets; SELECT ON secrets",
    "BEGIN DELETE FROM q; END": "DELETE ON q",
    "TRUNCATE q": "TRUNCATE ON q",
    "SELECT NEXTVAL('numbers')": "USAGE ON SEQUENCE numbers",
    "SELECT * FROM shown": "SELECT ON shown",
    "SELECT * FROM STREAM(first) LIMIT 1": "SELECT ON first",
    "DELETE FROM first": "DELETE ON first",
    "SELECT PG_GET_EXPR((SELECT MAX(s) FROM secrets), 1)": "SELECT ON secrets",
    "SELECT ARRAY(SELECT s FROM secrets)": "SELECT ON secrets",
}
FOR_SUPERUSERS = [
    "CREATE TABLE t (n INT)",
    "DROP TABLE q CASCADE",
    "ALTER SUBSCRIPTION sub RESTART",
    "GRANT ALL ON q TO ann",
    "CREATE USER bo",
    "ALTER USER ann NOSUPERUSER",
    "SELECT SETVAL('numbers', 5)",
    "ANALYZE q",
    "CONTROL QUERY DEFAULT RESTORE_SYSKEYS '0'",
    *(f"TABLE information_schema.{name}" for name in ("users", "connections", "held_rows", "definitions")),
]


@contextlib.contextmanager
def ann():
    mxci(SCHEMA)
    with serving(), connect() as owner, connect(user="ann", password="pässword", autocommit=False) as user:
        yield owner, user


def is_allowed(connection, sql):
    try:
        connection.execute(sql)
        return True
    except errors.InsufficientPrivilege:
        return False
    finally:
        connection.rollback()


def test_each_statement_needs_just_its_privileges():
    with ann() as (owner, user):
        for sql, needs in NEEDS.items():
            grants = needs.split("; ")
            owner.execute(";".join(f"GRANT {grant} TO ann" for grant in grants))
            assert is_allowed(user, sql), sql
            for grant in grants:
                owner.execute(f"REVOKE {grant} FROM ann")
                assert not is_allowed(user, sql), (sql, grant)
                owner.execute(f"GRANT {grant} TO ann")
            owner.execute(";".join(f"REVOKE {grant} FROM ann" for grant in grants))


def test_what_only_a_superuser_may_do():
    with ann() as (owner, user):
        owner.execute("GRANT ALL ON ALL TABLES IN SCHEMA public TO PUBLIC")
        owner.execute("GRANT ALL ON SEQUENCE numbers TO ann")
        assert is_allowed(user, "TABLE secrets") and is_allowed(user, "ALTER USER ann PASSWORD 'new'")
        same([sql for sql in FOR_SUPERUSERS if is_allowed(user, sql)], [])
        owner.execute("ALTER USER ann SUPERUSER")
        same([sql for sql in FOR_SUPERUSERS if not is_allowed(user, sql)], [])
        assert not is_allowed(user, "ALTER DATABASE SET ARCHIVE 'x'")


def test_a_view_tells_nothing_of_the_rows_that_it_hides():
    with ann() as (owner, user):
        owner.execute("GRANT ALL ON shown, first TO ann")
        for view in "shown", "first", "(VALUES (1)) v (one) JOIN first ON TRUE":
            same(rows(user, f"SELECT k FROM {view} WHERE CAST(s AS INT) = 5"), [(1,)])
        same(user.execute("DELETE FROM first WHERE CAST(s AS INT) = 5").rowcount, 1)
        assert not is_allowed(user, "UPSERT INTO first VALUES (2, 'x')")
        owner.execute("CREATE VIEW keys AS SELECT k FROM secrets; GRANT SELECT ON keys TO ann")
        with raises(errors.InsufficientPrivilege), user.transaction():
            user.execute("DECLARE c CURSOR FOR SELECT k FROM keys; FETCH c")
            user.execute("DELETE FROM first WHERE CURRENT OF c RETURNING s")


def test_an_error_has_no_value_that_the_user_may_not_read():
    with ann() as (owner, user):
        owner.execute("""CREATE TABLE pay (bonus INT, salary INT PRIMARY KEY, grade INT,
                                           CHECK (bonus <= salary), UNIQUE (bonus, grade));
                         CREATE TABLE slips (salary INT REFERENCES pay); GRANT UPDATE, DELETE ON pay TO ann;
                         INSERT INTO pay VALUES (1, 98765, 98765), (2, 987650, 98765);
                         INSERT INTO slips VALUES (98765)""")
        for shown in "hidden", "98765":
            for sql in "UPDATE pay SET bonus = 999999", "UPDATE pay SET bonus = 1", "DELETE FROM pay":
                with raises(psycopg.IntegrityError, f"{shown})"), user.transaction():
                    user.execute(sql)
            owner.execute("GRANT SELECT ON pay TO ann")


def test_a_trigger_and_a_cascade_act_for_their_definer():
    with ann() as (owner, user):
        owner.execute("""CREATE TABLE child (k INT REFERENCES secrets ON DELETE CASCADE);
            GRANT INSERT ON q TO ann;
            INSERT INTO child VALUES (1); CREATE TRIGGER g AFTER INSERT ON q DELETE FROM secrets""")
        with user.cursor().copy("COPY q FROM STDIN") as into:
            into.write_row((2, 0))
        user.commit()
        same(rows(owner, "SELECT COUNT(*) FROM child"), [(0,)])
        with raises(errors.InsufficientPrivilege), user.cursor().copy("COPY q TO STDOUT") as out:
            list(out)
        user.rollback()
        same(rows(user, "SELECT DISTINCT table_name FROM information_schema.columns"), [("Q",)])
        same(rows(user, "SELECT relname, CURRENT_USER FROM pg_class"), [("q", "ann")])


def test_a_revoke_reaches_prepared_statements_and_waiting_streams():
    with ann() as (owner, user), ThreadPoolExecutor() as pool:
        for ending in "REVOKE SELECT ON q FROM ann", "DROP USER ann":
            owner.execute("GRANT SELECT ON q TO ann")
            user.execute("SELECT n FROM q", prepare=True)
            waiting = pool.submit(rows, user, "SELECT n FROM STREAM(q) AFTER LAST ROW LIMIT 1")
            await_waiters()
            owner.execute(ending)
            owner.execute("INSERT INTO q (n) VALUES (2)")
            with raises(errors.InsufficientPrivilege):
                waiting.result()
            user.execute("ROLLBACK")
            assert not is_allowed(user, "SELECT n FROM q")


def salt_for(port, user):
    client = Raw(port, user)
    client.read()
    first = b"n,,n=,r=nonce"
    client.send(packet("p", "SCRAM-SHA-256", struct.pack("!i", len(first)), first))
    return client.read()[1].split(b",s=")[1]


def test_a_failed_login_does_not_tell_who_exists():
    mxci(SCHEMA + """; CREATE USER mute; CREATE USER "Carl" PASSWORD 'x'""")
    port = free_port()

    def complaint(user):
        try:
            connect(host="127.0.0.1", port=port, user=user, password="wrong horse")
        except psycopg.OperationalError as error:
            return str(error).replace(user, "?")

    salts = []
    for _ in range(2):
        with serving("--listen", f"127.0.0.1:{port}"):
            salts.append([salt_for(port, user) for user in ("Carl", "CARL", "mute", "stranger", "STRANGER")])
        mxci("ALTER USER ann PASSWORD 'changed'")
    same(salts[0], salts[1])
    same(({len(base64.b64decode(salt.split(b",")[0])) for salt in salts[0]}, len(set(salts[0]))), ({16}, 3))
    with serving("--listen", f"127.0.0.1:{port}"), ThreadPoolExecutor() as pool:
        told, = set(pool.map(complaint, ["ann", "mute", "stranger", os.environ.get("USER", "root")]))
        assert "password authentication failed" in told
        same(Raw(port, None).ask(struct.pack("!i", 10_005)), "")
        with raises(psycopg.OperationalError, "password"):
            connect(user="ann")
    assert "horse" not in log_of()


def test_tls():
    mxci(SCHEMA)
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", "key", "-out", "cert"], check=True, capture_output=True)
    port = free_port()
    options = "--listen", f"localhost:{port}", "--tls-cert", "cert", "--tls-key", "key"
    login = {"host": "localhost", "port": port, "user": "ann", "password": "pässword", "sslrootcert": "cert"}
    with serving(*options):
        for binding in "require", "disable":
            with connect(**login, sslmode="verify-full", channel_binding=binding) as connection:
                same(rows(connection, "SELECT REPEAT('x', 999999)"), [("x" * 999999,)])
        with raises(psycopg.OperationalError, "requires TLS"):
            connect(**login, sslmode="disable")
    os.chmod("key", 0o644)
    assert "Others can use the key" in refusal(*options)
    assert "needs TLS" in refusal("--listen", f"0.0.0.0:{port}")


def test_dumps_and_backups_keep_users_and_no_password_is_kept():
    script = f"LOG log;\n{SCHEMA};\nALTER USER ann PASSWORD\n'pässword'; GRANT INSERT ON q TO ann;\n"
    mistakes = "CRATE USER bo PASSWORD 'pässword';\nCREATE USER bo IDENTIFIED BY 'pässword';\nHISTORY;"
    shell = f"{PROGRAMS}/mxci"
    shown = subprocess.run([shell, "--keep-going", "db"], input=script + mistakes, text=True,
                           capture_output=True).stdout
    dump = subprocess.run([shell, "--dump", "db"], check=True, capture_output=True).stdout
    subprocess.run([shell, "restored"], input=dump, check=True, capture_output=True)
    subprocess.run([shell, "--backup", "copy", "db"], check=True, capture_output=True)
    assert "pässword" not in shown and subprocess.run(["grep", "-rq", "pässword", "."]).returncode == 1
    for directory in "restored", "copy":
        with serving(directory=directory):
            with connect(host=os.path.abspath(directory), user="ann", password="pässword") as user:
                assert is_allowed(user, "INSERT INTO q VALUES (1, 1)") and not is_allowed(user, "TABLE q")
