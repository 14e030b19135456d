"""A cluster on the loopback, for tests and benchmarks. Node N has the directory nN, and the log nN.log."""

import contextlib
import os
import signal

import psycopg

import serving
from proxy import Proxy
from tap import same, until


def make_key(name="key"):
    with open(os.open(name, os.O_WRONLY | os.O_CREAT, 0o600), "w") as key:
        print(os.urandom(32).hex(), file=key)


def ask(server, sql):
    """The rows, or None if the server cannot be asked at the moment."""
    try:
        with psycopg.connect(server, connect_timeout=2, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []
    except (psycopg.OperationalError, psycopg.errors.UndefinedTable):
        return None


class Cluster:
    """The first `size` nodes are listed in --cluster, and two more can be started."""

    def __init__(self, *options, size=3, proxied=False):
        make_key()
        ports = set()
        while len(ports) < 2 * (size + 2):
            ports.add(serving.free_port())
        self.addresses = [f"127.0.0.1:{ports.pop()}" for _ in range(size + 2)]
        self.ports = [ports.pop() if proxied else address.split(":")[1] for address in self.addresses]
        self.proxy = Proxy(list(zip(self.addresses, self.ports))) if proxied else None
        self.size = size
        self.options = options
        self.servers = {}
        self.hosts = [os.path.abspath(f"n{node}") for node in range(size + 2)]
        self.writable = f"host={','.join(self.hosts)} target_session_attrs=read-write"

    def __enter__(self):
        return self

    def __exit__(self, failure, *details):
        """Those that are still running must stop cleanly."""
        for server in self.servers.values():
            server.send_signal(signal.SIGCONT)
            server.send_signal(signal.SIGKILL if failure else signal.SIGTERM)
        try:
            statuses = {node: server.wait(30) for node, server in self.servers.items()}
            assert failure or set(statuses.values()) <= {0}, statuses
        except Exception as error:
            failure = error
            raise
        finally:
            for node in list(self.servers):
                self.kill(node)
            for node in range(len(self.hosts)):
                for line in self.log(node).splitlines()[-25:] if failure else []:
                    print(f"# n{node}: {line}")
            if self.proxy:
                self.proxy.close()

    def arguments(self, node):
        return ["--node", self.addresses[node], "--node-listen", f"127.0.0.1:{self.ports[node]}",
                "--cluster", ",".join(self.addresses[:self.size]), "--cluster-key", "key", *self.options]

    def start(self, *nodes, options=()):
        for node in nodes or range(self.size):
            self.servers[node] = serving.start(*self.arguments(node), *options, directory=f"n{node}")
        return self

    def kill(self, node):
        server = self.servers.pop(node)
        server.kill()
        server.communicate()

    def stop(self, node):
        server = self.servers.pop(node)
        server.terminate()
        server.communicate(timeout=30)
        same(server.returncode, 0)

    def log(self, node):
        return serving.log_of(f"n{node}") if os.path.exists(f"n{node}.log") else ""

    def connect(self, node=None, **options):
        """To the leader, unless a node is named. It waits until that takes connections."""
        server = self.writable if node is None else f"host={self.hosts[node]}"

        def attempt():
            with contextlib.suppress(psycopg.OperationalError):
                return psycopg.connect(server, connect_timeout=2, **{"autocommit": True, **options})

        return until(attempt)

    def leader(self):
        with self.connect() as connection:
            return self.hosts.index(connection.info.host)

    def followers(self):
        leader = self.leader()
        return [node for node in sorted(self.servers) if node != leader]

    def run(self, sql):
        with self.connect() as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def await_rows(self, sql, rows, *nodes):
        for node in nodes or self.servers:
            until(lambda: ask(f"host={self.hosts[node]}", sql) == rows)

    def await_voters(self, *nodes):
        """Until the running nodes all show exactly these, with one leader among them."""
        sql = """SELECT node_address, node_role IN ('LEADER', 'FOLLOWER'),
                        SUM(CASE node_role WHEN 'LEADER' THEN 1 ELSE 0 END) OVER ()
                 FROM information_schema.nodes ORDER BY 1"""
        self.await_rows(sql, sorted((self.addresses[node], True, 1) for node in nodes or self.servers))

    def await_equal(self, *queries):
        for sql in queries:
            rows = self.run(sql)
            self.await_rows(sql, rows)
