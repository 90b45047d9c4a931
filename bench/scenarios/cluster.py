"""Skep against Spark SQL on one Spark standalone cluster, on the same ORC files.

Each has the two one-core workers to itself in turn, in a session that has run every query once.
"""

import os
import tempfile
from operator import attrgetter
from pathlib import Path

from compare import Query, Timing, check_rows, load_queries, print_table
from data import Data
from engines import Engine, Skep, Spark
from installs import spark_home
from spark_cluster import spark_cluster, spark_environment
from tables import TPCH

SCALE = 3
BOTH = {"spark.cores.max": "2", "spark.ui.enabled": "false"}
# Each has 4 GB for a core.
SPARK = {"spark.executor.memory": "4g", "spark.sql.autoBroadcastJoinThreshold": "32m"}
SKEP = {
    "spark.executor.memory": "1g",
    "skep.cluster.task.memory": "3GB",
    "skep.cluster.min.bytes": "0",
    "skep.cache": "none",
}


def warm_timings(engine: Engine, queries: list[Query]) -> list[Timing]:
    """The faster of two passes over the queries, of which the first also warms the session."""
    first, second = ([engine.run_in_session(q.text(engine)) for q in queries] for _ in range(2))
    return [
        Timing(cold.seconds, min(cold.seconds, warm.seconds), warm.rows, warm.peak_bytes)
        for cold, warm in zip(first, second, strict=True)
    ]


def run(skep: Path, data: Data) -> None:
    tables = data.tables([f"sf{SCALE}/{name}" for name in TPCH], "orc")
    queries = load_queries("tpch")
    home = spark_home()
    os.environ.update(spark_environment(home))
    with tempfile.TemporaryDirectory() as folder, spark_cluster(home, Path(folder)) as master:
        settings = BOTH | SKEP | {"skep.cluster": master}
        with Skep(skep, tables, tuple(map("=".join, settings.items()))) as ours:
            own = warm_timings(ours, queries)
        with Spark(tables, BOTH | SPARK | {"spark.master": master}) as peer:
            theirs = warm_timings(peer, queries)
            peer.session.stop()
    for query, one, other in zip(queries, own, theirs, strict=True):
        check_rows(query, peer, one.rows, other.rows)
    print_table(
        f"TPC-H SF{SCALE} as ORC on a Spark cluster (the peak is the driver's)",
        [ours, peer],
        {query.name: list(pair) for query, *pair in zip(queries, own, theirs, strict=True)},
        attrgetter("repeated"),
    )
