"""Clients and the server are killed at random, and each acknowledged message is consumed exactly once.

MX_KILLS is the number of kills, and MX_SEED the seed.
"""

import os
import random
import time

import ledger
from serving import mxci, start


def test_every_acknowledged_message_is_consumed_once():
    chance = random.Random(os.environ.get("MX_SEED", 1))
    mxci(ledger.SCHEMA)
    server = start()
    with ledger.Load(f"host={os.path.abspath('db')}") as load:
        try:
            for _ in range(int(os.environ.get("MX_KILLS", 40))):
                load.await_progress()
                time.sleep(chance.random() / 20)
                if chance.random() < 0.7:
                    load.kill_one(chance)
                    continue
                server.kill()
                server.wait()
                server = start()
            print("#", load.finish())
        finally:
            server.kill()
