"""Who is kept out of a cluster, and what the server says of wrong options."""

import contextlib
import hashlib
import os
import socket
import struct
import subprocess
import threading

import psycopg

import serving
from cluster import Cluster, ask, make_key
from tap import raises, same, until


def test_wrong_options_and_keys_are_refused_before_a_database_is_made():
    make_key()
    make_key("shared")
    os.chmod("shared", 0o640)
    with open(os.open("short", os.O_WRONLY | os.O_CREAT, 0o600), "w") as key:
        key.write("secret\n")
    node = f"127.0.0.1:{serving.free_port()}"
    whole = ["--node", node, "--cluster", node, "--cluster-key"]
    for options, words in (([*whole, "shared"], "Others can read or write the cluster key"),
                           ([*whole, "short"], "must have 16 to 4096 bytes"),
                           ([*whole, "missing"], "No such file"),
                           (whole[:4], "go together"),
                           ([*whole, "key", "--cluster", f"{node},{node}"], "lists a node twice"),
                           ([*whole, "key", "--cluster", "a,b,c"], "--cluster takes HOST:PORT"),
                           ([*whole, "key", "--cluster-log-kb", "1"], "is from 64"),
                           (["--node-listen", node], "are for --node"),
                           (["--force-new-cluster"], "is not the directory of a cluster's node")):
        assert words in serving.refusal(*options).splitlines()[-1], words
        assert not os.path.exists("db")
    with serving.serving(), raises(psycopg.errors.ObjectNotInPrerequisiteState, "in no cluster"):
        with psycopg.connect(host=os.path.abspath("db"), autocommit=True) as connection:
            connection.execute("ALTER CLUSTER TRANSFER LEADERSHIP")


def test_another_key_or_database_is_refused_and_both_sides_say_why():
    with Cluster().start() as cluster:
        cluster.run("CREATE TABLE secrets (n INT)")
        make_key("other")
        serving.mxci("CREATE TABLE own (n INT)", "n4")
        cluster.start(3, options=["--cluster-key", "other"]).start(4)
        for node, reason in (3, "it has another cluster key"), (4, "it has another database"):
            until(lambda: f"{cluster.addresses[node]} is refused: {reason}" in cluster.log(0))
            until(lambda: f"{cluster.addresses[0]} is refused: {reason}" in cluster.log(node))
            same(ask(f"host={cluster.hosts[node]}", "SELECT * FROM secrets"), None)
        same(cluster.run("SELECT COUNT(*) FROM information_schema.nodes"), [(3,)])


def test_a_key_is_the_same_however_its_line_ends():
    with Cluster(size=2) as cluster:
        with open("key") as key, open(os.open("edited", os.O_WRONLY | os.O_CREAT, 0o400), "w") as edited:
            edited.write(key.read().strip() + "\r\n\r\n")
        cluster.start(0).start(1, options=["--cluster-key", "edited"]).await_voters()


def test_another_version_is_refused_and_strangers_change_nothing():
    with Cluster(size=1).start() as cluster:
        with open("key") as key:
            secret = hashlib.sha256(key.read().strip().encode()).hexdigest()
        call = ["openssl", "s_client", "-quiet", "-psk_identity", "future:1",
                "-connect", cluster.addresses[0]]
        status = struct.pack(">IcI", 5, b"S", 2)
        assert subprocess.run([*call, "-psk", secret], input=status, capture_output=True, timeout=30).stdout
        until(lambda: "future:1 is refused: it runs an incompatible version" in cluster.log(0))
        same(subprocess.run(call, input=status, capture_output=True, timeout=30).stdout, b"")
        idle = [socket.create_connection(("127.0.0.1", cluster.ports[0])) for _ in range(100)]
        idle[-1].sendall(os.urandom(1000))
        cluster.start(1).await_voters()


def test_no_row_crosses_the_network_in_the_clear():
    heard = []

    def pass_on(source, target):
        with contextlib.suppress(OSError), source, target:
            while data := source.recv(65536):
                heard.append(data)
                target.sendall(data)

    def listen_in(listener, port):
        while True:
            caller = listener.accept()[0]
            with contextlib.suppress(OSError):
                called = socket.create_connection(("127.0.0.1", port))
                for ends in (caller, called), (called.dup(), caller.dup()):
                    threading.Thread(target=pass_on, args=ends, daemon=True).start()

    with Cluster(size=2) as cluster:
        for node in range(2):
            listener = socket.create_server(("127.0.0.1", int(cluster.ports[node])))
            cluster.ports[node] = serving.free_port()
            threading.Thread(target=listen_in, args=(listener, cluster.ports[node]), daemon=True).start()
        cluster.start().run("CREATE TABLE t (word TEXT); INSERT INTO t VALUES (REPEAT('confidential', 1000))")
        cluster.await_equal("SELECT word FROM t")
        traffic = b"".join(heard)
        assert len(traffic) > 12000 and b"confidential" not in traffic
