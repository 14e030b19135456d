"""What a follower, or a process that opens a node's directory, can and cannot do."""

import concurrent.futures
import glob
import subprocess

import psycopg

import mxengine
from cluster import Cluster
from serving import PROGRAMS, mxci
from tap import raises, same, until

MANY = "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 30000) SELECT n FROM r"


def test_a_follower_refuses_to_write_take_or_lock_and_names_the_leader():
    with Cluster().start() as cluster:
        cluster.run("CREATE TABLE q (n INT); CREATE SUBSCRIPTION s ON q; CREATE SEQUENCE serial")
        cluster.run("INSERT INTO q VALUES (1)")
        cluster.await_voters()
        cluster.await_equal("SELECT n FROM q")
        leader = cluster.addresses[cluster.leader()]
        for autocommit in True, False:
            follower = cluster.connect(cluster.followers()[0], autocommit=autocommit)
            for sql in ("INSERT INTO q VALUES (2)", "DELETE FROM q WHERE FALSE", "CREATE TABLE u (n INT)",
                        "SELECT * FROM (DELETE FROM STREAM(q)) AS q", "CREATE USER u", "TRUNCATE q",
                        "SELECT * FROM STREAM(q) SUBSCRIPTION s", "SELECT * FROM q FOR UPDATE",
                        "SELECT nextval('serial')"):
                with raises(psycopg.errors.ReadOnlySqlTransaction, f"The leader is {leader}"):
                    follower.execute(sql)
                follower.rollback()
        with raises(psycopg.errors.ReadOnlySqlTransaction, f"The leader is {leader}"):
            cluster.connect(cluster.followers()[0]).execute("ALTER CLUSTER TRANSFER LEADERSHIP")
        same(follower.execute("SHOW transaction_read_only").fetchall(), [("on",)])


def test_a_follower_has_channels_feeds_backlogs_and_snapshots():
    with Cluster().start() as cluster, concurrent.futures.ThreadPoolExecutor() as pool:
        cluster.run("CREATE TABLE t (n INT PRIMARY KEY, word TEXT); INSERT INTO t VALUES (1, 'a')")
        cluster.await_equal("SELECT * FROM t")
        node = cluster.followers()[0]
        channel, feed, ended, watcher = (cluster.connect(node) for _ in range(4))
        frozen = cluster.connect(node, autocommit=False)
        frozen.isolation_level = psycopg.IsolationLevel.SERIALIZABLE
        same(frozen.execute("SELECT * FROM t").fetchall(), [(1, "a")])
        rows = pool.submit(channel.execute, "SELECT n, word FROM STREAM(t) LIMIT 4")
        changes = pool.submit(feed.execute,
                              "SELECT CHANGE_KIND, n, OLD.word FROM STREAM(CHANGES OF t) LIMIT 6")
        end = pool.submit(ended.execute, "SELECT n FROM STREAM(t) WHERE n < 0")
        activity = "SELECT subscribers, row_count FROM information_schema.table_activity"
        until(lambda: watcher.execute(activity).fetchall() == [(3, 1)])
        for sql in ("INSERT INTO t VALUES (2, 'b')", "CREATE SUBSCRIPTION s ON t",
                    "UPDATE t SET word = 'c' WHERE n = 1", "ALTER TABLE t ADD COLUMN extra INT",
                    "UPDATE t SET n = 3 WHERE n = 2", "DELETE FROM t WHERE n = 1"):
            cluster.run(sql)
        same(rows.result(30).fetchall(), [(1, "a"), (2, "b"), (1, "c"), (3, "b")])
        same(changes.result(30).fetchall(), [("SNAPSHOT", 1, None), ("INSERT", 2, None), ("UPDATE", 1, "a"),
                                             ("DELETE", 2, "b"), ("INSERT", 3, None), ("DELETE", 1, "c")])
        watcher.execute("VACUUM")
        cluster.await_equal("SELECT n, word FROM BACKLOG(s)",
                            "SELECT rows_behind FROM information_schema.subscriptions",
                            "SELECT row_count FROM information_schema.table_activity")
        cluster.run("DROP TABLE t CASCADE")
        with raises(psycopg.errors.ObjectNotInPrerequisiteState, "dropped"):
            end.result(30)
        watcher.execute("VACUUM")
        same(frozen.execute("SELECT * FROM t").fetchall(), [(1, "a")])


def test_large_commits_and_indexes_reach_every_node():
    with Cluster("--cluster-log-kb", "256").start() as cluster:
        cluster.run("CREATE TABLE t (n INT, padding TEXT)")
        cluster.run(f"INSERT INTO t SELECT n, REPEAT('x', 50) FROM ({MANY}) AS many")
        cluster.run("CREATE INDEX by_n ON t (n); UPDATE t SET n = n + 1 WHERE n > 100")
        cluster.run("INSERT INTO t VALUES (0, REPEAT('y', 3000000))")
        cluster.await_equal("SELECT COUNT(*), SUM(SYSKEY), SUM(n), SUM(LENGTH(padding)) FROM t",
                            "SELECT SYSKEY FROM t WHERE n = 20000")
        for node in range(3):
            until(lambda: not glob.glob(f"n{node}/run.*"))
            subprocess.run([f"{PROGRAMS}/mxci", "--check", f"n{node}"], check=True, stdout=subprocess.DEVNULL)


def test_another_process_reads_a_nodes_directory_and_cannot_write_it():
    with Cluster().start() as cluster:
        cluster.run("CREATE TABLE q (n INT, tries INT DEFAULT 0); INSERT INTO q (n) VALUES (1)")
        cluster.await_voters()
        node = cluster.leader()
        holder = cluster.connect(autocommit=False)
        holder.execute("SELECT * FROM (DELETE FROM q SET ON ROLLBACK tries = tries + 1) AS q")
        guest = mxengine.connect(f"n{node}")
        for is_served in True, False:
            same(guest.execute("SELECT n, tries FROM q").fetchall(), [(1, 0)])
            guest.rollback()
            for sql in ("INSERT INTO q (n) VALUES (2)", "SELECT * FROM (DELETE FROM q) AS q", "DROP TABLE q",
                        "VACUUM"):
                with raises(mxengine.Error, "only its server writes", sqlstate="25006"):
                    guest.execute(sql).fetchall()
                guest.rollback()
            if is_served:
                subprocess.check_output([f"{PROGRAMS}/mxci", "--backup", "copy", f"n{node}"])
                assert f'mxengine_node_is_leader{{node="{cluster.addresses[node]}"}} 1' in subprocess.run(
                    [f"{PROGRAMS}/mxci", "--metrics", f"n{node}"], capture_output=True, text=True).stdout
                cluster.kill(node)
        cluster.start(node)
        with raises(mxengine.Error, "restarted"):
            guest.execute("SELECT n FROM q").fetchall()
        guest.close()
        cluster.await_rows("SELECT n, tries FROM q", [(1, 1)])
        cluster.stop(node)
        same(mxci("SELECT n, tries FROM q", f"n{node}"), ["1,1"])
        same(mxci("INSERT INTO q (n) VALUES (2); SELECT n, tries FROM q", "copy"), ["1,1", "2,0"])
        with raises(mxengine.Error, "not supported in a cluster"):
            mxengine.connect(f"n{node}", autocommit=True).execute("ALTER DATABASE SET ARCHIVE 'archive'")
