"""Founding a cluster, adding, removing and replacing nodes, copies, and recovery without a majority."""

import os
import shutil
import subprocess

import psycopg

import mxengine
import serving
from cluster import Cluster, ask
from serving import mxci
from tap import raises, same, until

SMALL_LOG = "--cluster-log-kb", "64"


def fill(cluster, count):
    with cluster.connect() as writer:
        for n in range(count):
            writer.execute("INSERT INTO t VALUES (%s, REPEAT('x', 1000))", [n])


def force_new(directory):
    command = [f"{serving.PROGRAMS}/mxserve", "--force-new-cluster", directory]
    return subprocess.run(command, capture_output=True, text=True)


def test_an_existing_database_becomes_the_first_node():
    mxci("""CREATE TABLE q (n INT); CREATE SUBSCRIPTION s ON q; INSERT INTO q VALUES (1), (2);
            CREATE USER reader PASSWORD 'right horse'""", "n0")
    with Cluster().start(0) as cluster:
        until(lambda: "read-only until another" in cluster.log(0))
        same(ask(cluster.writable, "SELECT 1"), None)
        cluster.start(1, 2).run("INSERT INTO q VALUES (3)")
        cluster.await_voters()
        cluster.kill(0)
        with cluster.connect(autocommit=False) as subscriber:
            rows = subscriber.execute("SELECT n FROM STREAM(q) SUBSCRIPTION s LIMIT 3").fetchall()
        same(rows, [(1,), (2,), (3,)])
        cluster.await_rows("SELECT user_name FROM information_schema.users", [("READER",)])


def test_a_database_that_is_in_use_or_has_an_archive_is_refused():
    with Cluster() as cluster:
        with mxengine.connect("n0") as connection:
            assert "is in use" in serving.refusal(*cluster.arguments(0), directory="n0")
        connection.close()
        mxci("CREATE TABLE t (n INT); ALTER DATABASE SET ARCHIVE 'archive'", "n0")
        assert "SET ARCHIVE NONE" in serving.refusal(*cluster.arguments(0), directory="n0")
        same(mxci("INSERT INTO t VALUES (1); SELECT n FROM t", "n0"), ["1"])


def test_nodes_are_added_removed_and_replaced():
    with Cluster(*SMALL_LOG).start() as cluster:
        cluster.run("CREATE TABLE t (n INT, padding TEXT)")
        fill(cluster, 100)
        cluster.start(3, 4).await_voters()
        first = cluster.leader()
        with raises(psycopg.errors.ObjectNotInPrerequisiteState, "it is the leader"):
            cluster.run(f"ALTER CLUSTER DROP NODE '{cluster.addresses[first]}'")
        running, stopped, replaced, _ = cluster.followers()
        cluster.stop(stopped)
        for node in running, stopped:
            cluster.run(f"ALTER CLUSTER DROP NODE '{cluster.addresses[node]}'")
        cluster.start(stopped)
        for node in running, stopped:
            same(cluster.servers.pop(node).wait(30), 0)
            assert "has been removed" in cluster.log(node)
        cluster.kill(replaced)
        shutil.rmtree(f"n{replaced}")
        cluster.start(replaced).await_rows("SELECT COUNT(*) FROM t", [(100,)])
        cluster.await_voters()
        cluster.kill(first)
        fill(cluster, 1)
        with raises(psycopg.errors.ObjectNotInPrerequisiteState, "too few"):
            cluster.run(f"ALTER CLUSTER DROP NODE '{cluster.addresses[cluster.followers()[0]]}'")
        cluster.await_equal("SELECT SYSKEY, n FROM t")


def test_a_cluster_grows_from_one_node_and_shrinks_to_one():
    with Cluster(size=1).start() as cluster:
        cluster.run("CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
        cluster.start(1).await_voters()
        cluster.start(2, options=["--cluster", cluster.addresses[1]]).await_voters()
        cluster.kill(0)
        shutil.rmtree("n0")
        cluster.start(0).await_rows("SELECT n FROM t", [(1,)])
        cluster.await_voters()
        last = cluster.leader()
        for node in cluster.followers():
            cluster.run(f"ALTER CLUSTER DROP NODE '{cluster.addresses[node]}'")
            same(cluster.servers.pop(node).wait(30), 0)
        cluster.stop(last)
        cluster.start(last).run("INSERT INTO t VALUES (2)")


def test_the_log_is_trimmed_and_a_node_that_is_far_behind_gets_a_copy():
    with Cluster(*SMALL_LOG).start() as cluster:
        cluster.run("CREATE TABLE t (n INT, padding TEXT)")
        node = cluster.followers()[0]
        cluster.kill(node)
        fill(cluster, 600)
        leader = f"n{cluster.leader()}"
        assert sum(os.path.getsize(f"{leader}/raft.{n}") for n in range(2)) < 600 * 1000
        cluster.start(node).await_equal("SELECT SYSKEY, n FROM t")
        assert "Fetching a copy" in cluster.log(node)
        until(lambda: not {"replacement", "outgoing.0"} & {*os.listdir(leader), *os.listdir(f"n{node}")})


def test_a_node_that_missed_an_election_and_a_few_commits_needs_no_copy():
    with Cluster("--cluster-log-kb", "256", size=5).start() as cluster:
        cluster.run("CREATE TABLE t (n INT, padding TEXT)")
        cluster.await_equal("SELECT n FROM t")
        node = cluster.followers()[0]
        cluster.kill(node)
        cluster.kill(cluster.leader())
        fill(cluster, 30)
        cluster.start(node).await_equal("SELECT SYSKEY, n FROM t")
        assert "Fetching a copy" not in cluster.log(node)


def test_a_majority_of_the_first_members_starts_without_the_rest():
    with Cluster().start(0, 1) as cluster:
        cluster.run("CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
        same(cluster.run("SELECT node_role, lag_entries, last_contact_seconds FROM information_schema.nodes "
                         f"WHERE node_address = '{cluster.addresses[2]}'"), [("UNREACHABLE", None, None)])
        cluster.start(2).await_voters()
        cluster.await_rows("SELECT n FROM t", [(1,)])


def test_a_survivor_founds_a_new_cluster_when_the_majority_is_lost():
    with Cluster().start() as cluster:
        cluster.run("CREATE TABLE t (n INT, padding TEXT)")
        leader, (survivor, returning) = cluster.leader(), cluster.followers()
        cluster.kill(returning)
        fill(cluster, 50)
        cluster.kill(survivor)
        cluster.kill(leader)
        shutil.rmtree(f"n{leader}")
        assert "will found a new cluster" in force_new(f"n{survivor}").stderr
        cluster.start(survivor, leader, returning)
        same(cluster.run("SELECT COUNT(*) FROM t"), [(50,)])
        until(lambda: "it has another database" in cluster.log(returning))
        assert "Another server" in force_new(f"n{survivor}").stderr


def test_a_torn_raft_log_is_used_and_a_damaged_one_is_refused():
    with Cluster(size=1).start() as cluster:
        cluster.run("CREATE TABLE t (n INT, padding TEXT)")
        fill(cluster, 20)
        cluster.kill(0)
        with open("n0/raft.1", "r+b") as log:
            whole = log.read()
            log.seek(len(whole.rstrip(b"\0")) + 16)
            log.write(b"torn" * 100)
        shutil.copytree("n0", "n1", ignore=shutil.ignore_patterns(".s.*"))
        assert "belongs to the node" in serving.refusal(*cluster.arguments(1), directory="n1")
        with open("n1/raft.1", "r+b") as log:
            log.seek(whole.index(b"x" * 100))
            log.write(b"damage")
        assert "The Raft log in" in serving.refusal(*cluster.arguments(0), directory="n1")
        same(force_new("n1").returncode, 0)
        same(mxci("SELECT COUNT(*) FROM t", "n1"), ["20"])
        same(cluster.start(0).run("SELECT COUNT(*) FROM t"), [(20,)])


def test_a_node_that_format_2_wrote_goes_on():
    archive = f"{os.environ['TOP_SRCDIR']}/tests/project/format-2.tar.gz"
    subprocess.run(["tar", "--no-same-owner", "-xzf", archive], check=True)
    os.rename("node", "n0")
    with Cluster(size=1) as cluster:
        cluster.addresses[0] = "127.0.0.1:5441"
        rows = cluster.start().run("SELECT id, body ->> 'from' FROM events")
        same(rows, [(10, None), (15, None), (20, "raft")])
        assert "founds" not in cluster.log(0)
