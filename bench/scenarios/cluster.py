"""Skep against Spark SQL on one Spark standalone cluster, on the same ORC files.

Each has the two one-core workers to itself in turn, in a session that has run every query once.
"""

import os
import tempfile
from pathlib import Path

from data import Data
from engines import Engine, Run, Skep, Spark
from installs import spark_home
from query import Query
from report import print_suite
from results import Timing
from rows import check_rows
from spark_cluster import spark_cluster, spark_environment
from suites import tpch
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


def warm_runs(engine: Engine, queries: list[Query]) -> list[Run]:
    """The faster of two passes over the queries, of which the first also warms the session."""
    passes = [[engine.run_in_session(q.text(engine.name)) for q in queries] for _ in range(2)]
    return [min(runs, key=lambda each: each.seconds) for runs in zip(*passes, strict=True)]


def run(skep: Path, data: Data) -> None:
    tables = data.tables([f"sf{SCALE}/{name}" for name in TPCH], "orc")
    queries = tpch()
    home = spark_home()
    os.environ.update(spark_environment(home))
    with tempfile.TemporaryDirectory() as folder, spark_cluster(home, Path(folder)) as master:
        settings = BOTH | SKEP | {"skep.cluster": master}
        with Skep(skep, tables, tuple(map("=".join, settings.items()))) as ours:
            own = warm_runs(ours, queries)
        with Spark(tables, BOTH | SPARK | {"spark.master": master}) as peer:
            theirs = warm_runs(peer, queries)
    timings = {}
    for query, one, other in zip(queries, own, theirs, strict=True):
        check_rows(query, peer.name, one.rows, other.rows)
        timings[query.name] = {
            ours.name: Timing(repeated=one.seconds, peak_bytes=one.peak_bytes),
            peer.name: Timing(repeated=other.seconds),
        }
    print_suite(f"TPC-H SF{SCALE} as ORC on a Spark cluster (the peak is the driver's)", timings)
