"""A proxy on the loopback in front of each node of a cluster, whose links can be cut.

A node is told apart by its address, which it gives in the clear as its identity in TLS.
"""

import asyncio
import contextlib
import ctypes
import functools
import multiprocessing

MOST_NODES = 9


class Proxy:
    """`routes` has each node's address, and the port on which it really listens."""

    def __init__(self, routes):
        self.routes = routes
        self.held = multiprocessing.RawArray(ctypes.c_bool, MOST_NODES * MOST_NODES)
        self.barred = multiprocessing.RawArray(ctypes.c_bool, MOST_NODES * MOST_NODES)
        self.is_ready = multiprocessing.Event()
        self.process = multiprocessing.Process(target=lambda: asyncio.run(self.run()), daemon=True)
        self.process.start()
        assert self.is_ready.wait(30)

    def hold(self, source, target):
        """No byte gets from one node to the other, as when packets are lost, until it is healed."""
        self.held[source * MOST_NODES + target] = True

    def bar(self, source, target):
        """The one's connections to the other are reset, as by a firewall. The other's to it still work."""
        self.barred[source * MOST_NODES + target] = True

    def isolate(self, node):
        for other in range(len(self.routes)):
            self.hold(node, other)
            self.hold(other, node)

    def heal(self):
        self.held[:] = self.barred[:] = [False] * len(self.held)

    def close(self):
        self.process.kill()
        self.process.join()

    async def run(self):
        for target, (address, port) in enumerate(self.routes):
            host, own_port = address.split(":")
            await asyncio.start_server(functools.partial(self.relay, target, port), host, own_port)
        self.is_ready.set()
        await asyncio.Event().wait()

    async def relay(self, target, port, reader, writer):
        with contextlib.suppress(OSError, StopIteration), contextlib.closing(writer):
            hello = await reader.read(4096)
            source = next(n for n, (address, _) in enumerate(self.routes) if address.encode() in hello)
            back_reader, back_writer = await asyncio.open_connection("127.0.0.1", port)
            forth, back = source * MOST_NODES + target, target * MOST_NODES + source
            await asyncio.gather(self.pump(reader, back_writer, forth, forth, hello),
                                 self.pump(back_reader, writer, back, forth, b""))

    async def pump(self, reader, writer, direction, connection, data):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while (data := data or await reader.read(256 * 1024)) and not self.barred[connection]:
                while self.held[direction]:
                    await asyncio.sleep(0.01)
                writer.write(data)
                data = b""
                await writer.drain()
