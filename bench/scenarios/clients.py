"""64 clients run mixed queries for two minutes, and some vanish in the middle of a fetch."""

import random
import statistics
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from data import Data
from report import print_table
from thrift_client import Connection

from server import Server

CLIENTS = 64
SECONDS = 120
VANISH = "vanish mid-fetch"
# By name: how often, and the statements. The last gives rows.
WORK = {
    "look-up": (40, ["SELECT n_name FROM nation WHERE n_nationkey = 7"]),
    "describe": (10, ["DESCRIBE orders"]),
    "group": (15, ["SELECT o_orderstatus, count(*) FROM orders GROUP BY o_orderstatus ORDER BY 1"]),
    "join": (
        10,
        [
            "SELECT c_mktsegment, sum(o_totalprice) FROM orders JOIN customer "
            "ON o_custkey = c_custkey GROUP BY c_mktsegment ORDER BY 1"
        ],
    ),
    "fetch 5,000 rows": (
        10,
        ["SELECT o_orderkey, o_clerk FROM orders WHERE o_orderkey <= 20000 ORDER BY 1"],
    ),
    "temporary table": (
        10,
        [
            "DROP TABLE IF EXISTS mine",
            "CREATE TEMPORARY TABLE mine AS SELECT * FROM nation",
            "SELECT count(*) FROM mine",
        ],
    ),
    VANISH: (5, ["SELECT * FROM orders"]),
}


def answer(connection: Connection, name: str) -> object:
    return [connection.rows(statement) for statement in WORK[name][1]][-1]


def client(
    port: int, seed: int, expected: dict[str, object], end: float
) -> list[tuple[str, float]]:
    """What it did, with the seconds taken. Raises on an error or a wrong result."""
    chance = random.Random(seed)
    done = []
    while time.monotonic() < end:
        with Connection(port) as connection:
            connection.open()
            name = ""
            while name != VANISH and time.monotonic() < end:
                (name,) = chance.choices(list(WORK), [weight for weight, _ in WORK.values()])
                start = time.monotonic()
                if name == VANISH:
                    connection.fetch(connection.execute(WORK[name][1][0]), 100)
                elif answer(connection, name) != expected[name]:
                    raise RuntimeError(f"{name} gave other rows under load")
                done.append((name, time.monotonic() - start))
    return done


def run(skep: Path, data: Data) -> None:
    tables = data.tables(["orders", "customer", "nation"], "parquet")
    with (
        tempfile.TemporaryDirectory() as home,
        Server(home, auth=False, skep=skep) as server,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        with Connection(server.port) as first:
            first.open()
            for table in tables:
                first.execute(table.hive_ddl())
            expected = {name: answer(first, name) for name in WORK if name != VANISH}
        end = time.monotonic() + SECONDS
        clients = [pool.submit(client, server.port, seed, expected, end) for seed in range(CLIENTS)]
        memory = []
        while time.monotonic() < end:
            memory.append(server.metrics()["process_resident_memory_bytes"] / 1e6)
            time.sleep(0.25)
        times = defaultdict(list)
        for name, seconds in (entry for each in clients for entry in each.result()):
            times[name].append(seconds * 1000)
        time.sleep(2)
        after = server.metrics()

    left = ("sessions", "operations", "result_memory_bytes", "result_disk_bytes")
    for name in ("queries_failed_total", *left):
        if after[f"skep_{name}"] != 0:
            raise RuntimeError(f"skep_{name} is {after[f'skep_{name}']} at the end")
    print(f"\n### {CLIENTS} clients for {SECONDS} s")
    rows = []
    for name in WORK:
        taken = sorted(times[name])
        median, slow = taken[len(taken) // 2], taken[len(taken) * 99 // 100]
        rows.append([name, len(taken), f"{median:.0f} ms", f"{slow:.0f} ms"])
    print_table(["Work", "Times", "Median", "99th percentile"], rows)
    size = len(memory) // 4
    quarters = ", ".join(f"{statistics.median(memory[i * size :][:size]):.0f}" for i in range(4))
    print(
        f"\nNo errors, and none of {after['skep_sessions_opened_total']:.0f} sessions left open. "
        f"Median memory in each quarter of the run: {quarters} MB; at most {max(memory):.0f} MB."
    )
