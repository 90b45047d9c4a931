"""Skep against Spark's Thrift server, through one JDBC driver, on the same Parquet files."""

import subprocess
import tempfile
from pathlib import Path

from data import Data
from harness import ROOT
from installs import conda_prefix, maven_jars
from report import print_table
from spark_server import spark_thrift_server

from server import Server

# A name, the number of timed runs, and the query.
QUERIES = [
    ("A million rows of 9 columns", 3, "SELECT * FROM orders WHERE o_orderkey <= 4000000"),
    (
        "A million rows of 3 columns",
        3,
        "SELECT o_orderkey, o_custkey, o_clerk FROM orders WHERE o_orderkey <= 4000000",
    ),
    ("One row of a small table", 100, "SELECT n_name FROM nation WHERE n_nationkey = 7"),
    ("`SELECT 1`", 100, "SELECT 1"),
]


def measure(url: str, setup: list[str]) -> list[list[str]]:
    """For each query: seconds, rows and checksum."""
    # Hive 4's driver. The one that Spark carries asks for the status once for every row.
    clients = ROOT / "tests/integration/hiveserver2"
    command = [str(conda_prefix(clients / "java21.yml") / "bin/java")]
    command += ["-cp", f"{maven_jars(clients / 'pom.xml')}/*"]
    command += [str(Path(__file__).parent / "JdbcTiming.java")]
    command += [url, *(text for statement in setup for text in ("0", statement))]
    command += [str(text) for _, runs, query in QUERIES for text in (runs, query)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr[-3000:])
    return [line.split() for line in done.stdout.splitlines()[-len(QUERIES) :]]


def run(skep: Path, data: Data) -> None:
    setup = [table.hive_ddl() for table in data.tables(["orders", "nation"], "parquet")]
    with tempfile.TemporaryDirectory() as folder:
        with Server(Path(folder) / "home", auth=False, skep=skep) as server:
            ours = measure(server.url, setup)
        with spark_thrift_server(Path(folder), memory="8g") as url:
            theirs = measure(url, setup)

    rows = []
    for (name, _, _), (seconds, *result), (other, *expected) in zip(
        QUERIES, ours, theirs, strict=True
    ):
        if result != expected:
            raise RuntimeError(f"{name}: rows and checksum are {result}, and Spark's {expected}")
        times = [f"{float(each) * 1000:.2f} ms" for each in (seconds, other)]
        rows.append([name, *times, f"{float(other) / float(seconds):.1f}x"])
    print("\n### Over JDBC, with every cell read")
    print_table(["Query", "Skep", "Spark's Thrift server", "Ratio"], rows)
