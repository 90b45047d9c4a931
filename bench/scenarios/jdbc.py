"""Skep against Spark's Thrift server, through one JDBC driver, on the same Parquet files."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from data import Data
from installs import spark_home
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


@contextmanager
def spark_server(folder: Path) -> Iterator[str]:
    """Gives its URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "8g",
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.sql.session.timeZone": "UTC",
    }
    hive = {"hive.server2.thrift.bind.host": "127.0.0.1", "hive.server2.thrift.port": port}
    home = spark_home()
    command = [str(home / "bin/spark-submit"), "--master", f"local[{os.cpu_count()}]"]
    command += [f"--conf={name}={value}" for name, value in settings.items()]
    command += ["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"]
    command += ["spark-internal"]
    for name, value in hive.items():
        command += ["--hiveconf", f"{name}={value}"]
    log_file = folder / "spark.log"
    env = os.environ | {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"}
    with (
        log_file.open("w") as log,
        subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log) as process,
    ):
        try:
            while True:
                if process.poll() is not None:
                    raise RuntimeError(f"Spark did not start: {log_file.read_text()[-3000:]}")
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            yield f"jdbc:hive2://127.0.0.1:{port}/default"
        finally:
            process.terminate()


def measure(url: str, setup: list[str]) -> list[list[str]]:
    """For each query: seconds, rows and checksum."""
    command = ["java", "-cp", f"{spark_home()}/jars/*", str(Path(__file__).parent / "JdbcTiming.java")]
    command += [url, *(text for statement in setup for text in ("0", statement))]
    command += [str(text) for _, runs, query in QUERIES for text in (runs, query)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr[-3000:])
    return [line.split() for line in done.stdout.splitlines()[-len(QUERIES) :]]


def run(skep: Path, data: Data) -> None:
    setup = [table.hive_ddl() for table in data.tables(["orders", "nation"], "parquet")]
    with tempfile.TemporaryDirectory() as folder:
        with Server(Path(folder) / "home", auth=False, skep=skep) as server:
            ours = measure(server.url, setup)
        with spark_server(Path(folder)) as url:
            theirs = measure(url, setup)

    print("\n### Over JDBC, with every cell read\n")
    print("| Query | Skep | Spark's Thrift server | Ratio |\n| --- | ---: | ---: | ---: |")
    for (name, _, _), (seconds, *result), (other, *expected) in zip(QUERIES, ours, theirs, strict=True):
        if result != expected:
            raise RuntimeError(f"{name}: rows and checksum are {result}, and Spark's {expected}")
        times = f"{float(seconds) * 1000:.2f} ms | {float(other) * 1000:.2f} ms"
        print(f"| {name} | {times} | {float(other) / float(seconds):.1f}x |")
