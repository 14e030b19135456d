"""What a commit is worth in a cluster, and what outlives a leader."""

import concurrent.futures
import signal

import psycopg

from cluster import Cluster, ask
from serving import free_port, mxci
from tap import raises, same, until

TAKE = """SELECT n, tries FROM (DELETE FROM STREAM(q) SET ON ROLLBACK tries = tries + 1, why = ROLLBACK_REASON
          FOR SKIP CONFLICT ACCESS) AS q LIMIT 1"""


def test_held_rows_subscriptions_due_times_users_and_counters_go_on():
    ports = [free_port() for _ in range(3)]
    with Cluster() as cluster, concurrent.futures.ThreadPoolExecutor() as pool:
        for node in range(3):
            cluster.start(node, options=["--listen", f"127.0.0.1:{ports[node]}"])
        cluster.run("""CREATE TABLE q (n INT, tries INT DEFAULT 0, why TEXT); CREATE SUBSCRIPTION s ON q;
                       CREATE TABLE later (due TIMESTAMP); CREATE SEQUENCE serial;
                       CREATE TABLE t (id INT GENERATED ALWAYS AS IDENTITY, drawn BIGINT, key BIGINT);
                       CREATE USER reader PASSWORD 'right horse'; GRANT SELECT ON q TO reader""")
        cluster.run("INSERT INTO q (n) VALUES (0), (1), (2)")
        for turn in range(3):
            with cluster.connect(autocommit=False) as subscriber:
                read = f"SELECT n, tries FROM STREAM(q) SUBSCRIPTION s LIMIT {1 if turn else 3}"
                same(subscriber.execute(read).fetchall(), [(0, turn)] if turn else [(0, 0), (1, 0), (2, 0)])
            cluster.run("INSERT INTO t (drawn) VALUES (nextval('serial'))")
            cluster.run("INSERT INTO later VALUES (CURRENT_TIMESTAMP + INTERVAL '2' SECOND)")
            holder = cluster.connect(autocommit=False)
            same(holder.execute(TAKE).fetchall(), [(0, turn)])
            leader = cluster.leader()
            cluster.kill(leader)
            with cluster.connect(autocommit=False) as taker:
                due = "SELECT 1 FROM (DELETE FROM STREAM(later) WHERE due <= CURRENT_TIMESTAMP) AS d LIMIT 1"
                same(pool.submit(taker.execute, due).result(30).fetchall(), [(1,)])
            cluster.start(leader, options=["--listen", f"127.0.0.1:{ports[leader]}"])
        same(cluster.run("SELECT why FROM q WHERE n = 0"),
             [("The node that held the row stopped leading its cluster.",)])
        same(cluster.run("SELECT id, drawn FROM t ORDER BY SYSKEY"), [(1, 1), (2, 2), (3, 3)])
        cluster.await_equal("SELECT SYSKEY, * FROM t", "SELECT SYSKEY, * FROM q")
        reader = f"""host=127.0.0.1,127.0.0.1,127.0.0.1 port={','.join(map(str, ports))} user=reader
                     password='right horse' target_session_attrs=read-write"""
        same(ask(reader, "SELECT COUNT(*) FROM q"), [(3,)])
        with raises(psycopg.errors.InsufficientPrivilege):
            ask(reader, "SELECT * FROM t")
        with raises(psycopg.errors.InsufficientPrivilege, "Only a superuser"):
            ask(reader, "ALTER CLUSTER TRANSFER LEADERSHIP")


def test_a_leader_without_a_majority_shows_nothing_and_forgets_what_it_alone_had():
    with Cluster(proxied=True).start() as cluster, concurrent.futures.ThreadPoolExecutor(8) as pool:
        cluster.run("""CREATE TABLE q (n INT PRIMARY KEY, tries INT DEFAULT 0, why TEXT);
                       CREATE TABLE idle (n INT)""")
        old = cluster.leader()
        writer, reader, rival, listener, waiter = (cluster.connect() for _ in range(5))
        taker = cluster.connect(autocommit=False)
        waits = [pool.submit(listener.execute, "SELECT n FROM STREAM(q) LIMIT 1"),
                 pool.submit(waiter.execute, "SELECT n FROM STREAM(idle) LIMIT 1"),
                 pool.submit(taker.execute, TAKE)]
        cursors = "SELECT SUM(consumers + subscribers) FROM information_schema.table_activity"
        cluster.await_rows(cursors, [(3,)], old)
        commit = "SELECT commit_number FROM information_schema.database_status"
        before = reader.execute(commit).fetchall()
        cluster.proxy.isolate(old)
        write = pool.submit(writer.execute, "INSERT INTO q (n) VALUES (1)")
        until(lambda: write.done() or reader.execute(commit).fetchall() != before)
        waits += [pool.submit(reader.execute, "SELECT COUNT(*) FROM q"),
                  pool.submit(rival.execute, "INSERT INTO q (n) VALUES (1)")]
        with raises(psycopg.errors.StatementCompletionUnknown, "may or may not"):
            write.result(30)
        for wait in waits:
            with raises(psycopg.OperationalError):
                wait.result(30)
        cluster.await_rows("SELECT COUNT(*) FROM q", [(0,)])
        cluster.run("INSERT INTO q (n) VALUES (2)")
        cluster.proxy.heal()
        cluster.await_rows("SELECT n FROM q", [(2,)])
        cluster.await_voters()


def test_a_leader_that_was_stopped_answers_with_nothing_stale():
    with Cluster().start() as cluster:
        cluster.run("CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
        old = cluster.leader()
        reader = cluster.connect()
        cluster.servers[old].send_signal(signal.SIGSTOP)
        others = ",".join(host for node, host in enumerate(cluster.hosts[:3]) if node != old)
        until(lambda: ask(f"host={others} target_session_attrs=read-write", "UPDATE t SET n = 2") == [])
        reader.pgconn.send_query(b"SELECT n FROM t")
        cluster.servers[old].send_signal(signal.SIGCONT)
        same(reader.pgconn.get_result().status, psycopg.pq.ExecStatus.FATAL_ERROR)
        cluster.await_rows("SELECT n FROM t", [(2,)])


def test_no_commit_is_lost_when_every_node_is_killed():
    with Cluster().start() as cluster:
        cluster.run("CREATE TABLE t (n INT)")
        with cluster.connect() as writer:
            notices = []
            writer.add_notice_handler(lambda notice: notices.append(notice.message_primary))
            writer.execute("SET synchronous_commit = off")
            assert "changes nothing in a cluster" in notices[0]
            for n in range(200):
                writer.execute("INSERT INTO t VALUES (%s)", [n])
            leader = cluster.hosts.index(writer.info.host)
        for node in range(3):
            cluster.kill(node)
        same(mxci("SELECT COUNT(*) FROM t", f"n{leader}"), ["200"])
        cluster.start(*{0, 1, 2} - {leader})
        same(cluster.run("SELECT COUNT(*) FROM t"), [(200,)])


def test_leadership_is_handed_over_on_request_and_when_the_leader_stops():
    with Cluster().start() as cluster:
        cluster.run("CREATE TABLE t (n INT)")
        cluster.await_voters()
        successor = cluster.followers()[1]
        stayer = cluster.connect(successor)
        cluster.run(f"ALTER CLUSTER TRANSFER LEADERSHIP TO '{cluster.addresses[successor]}'")
        same(cluster.leader(), successor)
        stayer.execute("INSERT INTO t VALUES (0)")
        same(stayer.info.parameter_status("in_hot_standby"), "off")
        for _ in range(3):
            cluster.await_voters()
            leader = cluster.leader()
            cluster.stop(leader)
            cluster.run("INSERT INTO t VALUES (1)")
            cluster.start(leader)
        cluster.await_rows("SELECT COUNT(*) FROM t", [(4,)])
        terms = sorted(int(line.split()[-1].strip(".")) for node in range(3)
                       for line in cluster.log(node).splitlines() if "leads, in term" in line)
        same(terms[1:], [term + 1 for term in terms[:-1]])
