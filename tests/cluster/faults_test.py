"""Faults at random under a load. Every acknowledged message is consumed once, and the nodes end up equal.

The Raft log is so short that snapshots are taken all the time, also while entries are being truncated.
MX_FAULTS is the number of faults, MX_NODES that of the nodes, and MX_SEED the seed.
"""

import collections
import contextlib
import ctypes
import os
import random
import resource
import shutil
import signal
import subprocess
import time

import ledger
from cluster import Cluster, ask
from serving import PROGRAMS

CLONE_NEWNS = 0x20000
CLONE_NEWUSER = 0x10000000


@contextlib.contextmanager
def small_disk(path):
    """Gives whether the directory is a file system of its own, in a mount namespace of this process's."""
    os.mkdir(path, 0o700)
    user, group = os.geteuid(), os.getegid()
    unshare = ctypes.CDLL(None).unshare
    is_private = unshare(CLONE_NEWNS) == 0
    if not is_private and (is_private := unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0):
        for name, text in ("setgroups", "deny"), ("uid_map", f"0 {user} 1"), ("gid_map", f"0 {group} 1"):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    script = f"mount --make-rprivate / && mount -t tmpfs -o size=600m,mode=700 none {path}"
    is_mounted = is_private and subprocess.run(script, shell=True, capture_output=True).returncode == 0
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", path], check=True)


class Faults:
    """Each fault is a context, which is given the leader or another node."""

    def __init__(self, cluster, load, chance, has_small_disk):
        self.cluster = cluster
        self.load = load
        self.chance = chance
        self.kinds = [self.kill, self.stop, self.isolate, self.cut_one_way, self.bar_one_way,
                      self.cut_one_link, self.fail_writes, self.hand_over, self.kill_all, self.wipe,
                      self.kill_client, self.merge]
        if has_small_disk:
            self.kinds.append(self.fill_disk)

    def others(self, node):
        return [other for other in range(self.cluster.size) if other != node]

    @contextlib.contextmanager
    def kill(self, node):
        self.cluster.kill(node)
        yield
        self.cluster.start(node)

    @contextlib.contextmanager
    def kill_all(self, node):
        for each in range(self.cluster.size):
            self.cluster.kill(each)
        self.cluster.start(*self.others(node))
        yield
        self.cluster.start(node)

    @contextlib.contextmanager
    def wipe(self, node):
        self.cluster.await_voters()
        self.cluster.kill(node)
        for entry in os.scandir(f"n{node}"):
            shutil.rmtree(entry) if entry.is_dir() else os.remove(entry)
        yield
        self.cluster.start(node).await_voters()

    @contextlib.contextmanager
    def stop(self, node):
        self.cluster.servers[node].send_signal(signal.SIGSTOP)
        yield
        self.cluster.servers[node].send_signal(signal.SIGCONT)

    @contextlib.contextmanager
    def cut(self, how, pairs):
        for pair in pairs:
            how(*pair)
        yield
        self.cluster.proxy.heal()

    def one_way(self, node):
        step = self.chance.choice([1, -1])
        return [(node, other)[::step] for other in self.others(node)]

    def isolate(self, node):
        pairs = self.one_way(node)
        return self.cut(self.cluster.proxy.hold, pairs + [pair[::-1] for pair in pairs])

    def cut_one_way(self, node):
        return self.cut(self.cluster.proxy.hold, self.one_way(node))

    def bar_one_way(self, node):
        return self.cut(self.cluster.proxy.bar, self.one_way(node))

    def cut_one_link(self, node):
        other = self.chance.choice(self.others(node))
        return self.cut(self.cluster.proxy.hold, [(node, other), (other, node)])

    @contextlib.contextmanager
    def fail_writes(self, node):
        pid = self.cluster.servers[node].pid
        soft, hard = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (self.chance.randrange(1, 100_000), hard))
        yield
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (soft, hard))

    @contextlib.contextmanager
    def fill_disk(self, _):
        with contextlib.suppress(OSError), open("n0/filler", "wb") as filler:
            os.posix_fallocate(filler.fileno(), 0, max(shutil.disk_usage("n0").free - 100_000, 1))
            while filler.write(bytes(4096)):
                filler.flush()
        yield
        os.remove("n0/filler")

    @contextlib.contextmanager
    def hand_over(self, _):
        ask(self.cluster.writable, "ALTER CLUSTER TRANSFER LEADERSHIP")
        yield

    @contextlib.contextmanager
    def kill_client(self, _):
        self.load.kill_one(self.chance)
        yield

    @contextlib.contextmanager
    def merge(self, node):
        ask(self.cluster.writable, "UPDATE ballast SET n = n + 1")
        ask(f"host={self.cluster.hosts[node]}", "VACUUM q")
        yield

    def may_overlap(self, first, second):
        takes_node = {self.kill, self.kill_all, self.wipe, self.stop, self.fail_writes, self.fill_disk}
        return second not in takes_node or (second == self.kill and first not in takes_node)


def test_every_acknowledged_message_is_consumed_once_and_the_nodes_end_up_equal():
    chance = random.Random(os.environ.get("MX_SEED", 1))
    size = int(os.environ.get("MX_NODES", 3))
    counts = collections.Counter()
    with (small_disk("n0") as has_small_disk,
          Cluster("--cluster-log-kb", "256", size=size, proxied=True) as cluster):
        cluster.start().run(ledger.SCHEMA)
        cluster.run("""CREATE TABLE ballast AS WITH RECURSIVE r (n) AS
                       (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 9000) SELECT n FROM r""")
        with ledger.Load(cluster.writable) as load:
            faults = Faults(cluster, load, chance, has_small_disk)
            while counts.total() < int(os.environ.get("MX_FAULTS", 14)):
                load.await_progress()
                unused = [kind for kind in faults.kinds if kind.__name__ not in counts] or faults.kinds
                first, second = chance.choice(unused), chance.choice(faults.kinds)
                node = cluster.leader() if chance.random() < 0.6 else chance.randrange(size)
                overlaps = chance.random() < 0.5 and faults.may_overlap(first, second)
                with contextlib.ExitStack() as stack:
                    for kind in [first, second] if overlaps else [first]:
                        stack.enter_context(kind(node))
                        counts[kind.__name__] += 1
                        node = chance.choice(faults.others(node))
                        time.sleep(chance.choice([0.05, 0.3, 2]) * chance.random())
            print("#", load.finish())
        cluster.await_voters()
        cluster.await_equal(*(f"SELECT SYSKEY, * FROM {table}" for table in ("q", "done", "ballast")))
        cluster.await_rows("SELECT MAX(n) - MIN(n), COUNT(DISTINCT n) FROM ballast", [(8999, 9000)])
        for node in range(size):
            subprocess.run([f"{PROGRAMS}/mxci", "--check", f"n{node}"], check=True, stdout=subprocess.DEVNULL)
        logs = "".join(map(cluster.log, range(size)))
        print("#", ", ".join(f"{count} {name}" for name, count in sorted(counts.items())))
        print(f"# {logs.count('leads, in term')} leaders, {logs.count('Fetching a copy')} copies")
        for words in "libraft", "damaged", "older than", "goes on from":
            assert words not in logs, words
