import atexit
import os
import shutil
import sys
import tempfile
import time
from functools import cache
from typing import Any

from installs import spark_home
from loopback import LOOPBACK
from spark_cluster import spark_environment
from tables import Table

from engines.base import CORES, Engine, EngineError, Run

OWN_READERS = ("orc", "parquet", "json", "csv")  # Which are faster than Hive's SerDes.


@cache
def common_settings() -> dict[str, str]:
    """Makes `pyspark` importable. Its JVM starts once, and serves every suite."""
    home = spark_home()
    sys.path.append(str(home.parent))
    os.environ.update(spark_environment(home))
    folder = tempfile.mkdtemp(prefix="skep-bench-")
    atexit.register(shutil.rmtree, folder)
    return {
        "spark.master": f"local[{CORES}]",
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.host": LOOPBACK,
        "spark.driver.memory": "8g",
        "spark.driver.extraJavaOptions": f"-Dderby.system.home={folder}",
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.ansi.enabled": "false",
        "spark.sql.shuffle.partitions": str(2 * CORES),
        "spark.sql.session.timeZone": "UTC",
        # Else it starts a task to list each partition, and one for every 32 small files.
        "spark.sql.sources.parallelPartitionDiscovery.threshold": "100000",
        "spark.sql.files.openCostInBytes": "64k",
        "spark.sql.warehouse.dir": f"{folder}/warehouse",
        "spark.hadoop.hive.exec.dynamic.partition.mode": "nonstrict",
        "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:bench;create=true",
    }


def new_session(settings: dict[str, str]) -> Any:
    from pyspark.sql import SparkSession

    running = SparkSession.getActiveSession()
    if running and running.sparkContext.master != settings["spark.master"]:
        running.stop()
    return SparkSession.builder.config(map=settings).enableHiveSupport().getOrCreate().newSession()


class Spark(Engine):
    """A session with a database of its own."""

    name = "Spark"
    always_warm = True

    def __init__(self, tables: list[Table], overrides: dict[str, str] | None = None) -> None:
        super().__init__()
        self.session = new_session(common_settings() | (overrides or {}))
        if overrides:
            self.callback(self.session.stop)  # They must not reach the next suite.
        database = self.scratch.name.replace("-", "_")
        self.run(f"CREATE DATABASE {database} LOCATION '{self.scratch}'; USE {database}")
        for table in tables:
            self.run(declaration(table))

    def run_in_session(self, sql: str) -> Run:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException

        start = time.perf_counter()
        try:
            for statement in sql.rstrip("; \n").split(";"):
                rows = self.session.sql(statement).collect()
        except (PySparkException, Py4JError) as error:
            raise EngineError(str(error)) from error
        seconds = time.perf_counter() - start
        return Run(seconds, [["NULL" if v is None else str(v) for v in row] for row in rows])


def declaration(table: Table) -> str:
    """A view lists its files once, and needs no metastore."""
    if table.format not in OWN_READERS:
        return table.hive_ddl()
    source = f"USING {table.format} OPTIONS (path '{table.folder}')"
    return f"CREATE TEMPORARY VIEW {table.name} ({table.definition}) {source}"
