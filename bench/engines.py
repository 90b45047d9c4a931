"""Skep and its peers behind one interface: declare tables, run a statement, time it."""

import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Self

from tables import Table


@dataclass
class Run:
    seconds: float
    rows: list[list[str]]
    peak_bytes: int = 0


class EngineError(Exception):
    """A statement failed, or ran out of time."""


class Engine(ABC):
    name: str
    cuts_decimals = False  # Whether its quotients have fewer digits than Hive's.

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="skep-bench-"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.scratch)

    @abstractmethod
    def run(self, sql: str) -> Run: ...

    def run_in_session(self, sql: str) -> Run:
        return self.run(sql)


class Program(Engine):
    """A command-line shell. `run` times a new process from its start to its exit."""

    command: list[str]
    statement_flag: str
    session_settings = ""
    warm_ups = 1  # The runs of a query in a session after which its caches are full.

    def __init__(self) -> None:
        super().__init__()
        self.environment = os.environ | {"SKEP_HOME": str(self.scratch), "TZ": "UTC"}
        self.session: subprocess.Popen[str] | None = None

    def __exit__(self, *_: object) -> None:
        if self.session:
            self.session.communicate()
        super().__exit__()

    def run(self, sql: str) -> Run:
        command = [*self.command, self.statement_flag, sql]
        return launcher().submit(time_process, command, self.scratch, self.environment).result()

    def run_in_session(self, sql: str) -> Run:
        if not self.session:
            self.session = subprocess.Popen(
                self.command,
                cwd=self.scratch,
                env=self.environment,
                text=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            self.run_in_session(f"{self.session_settings}SELECT 1")
        assert self.session.stdin and self.session.stdout
        start = time.perf_counter()
        print(sql.rstrip("; \n") + ";\nSELECT 'end of rows';", file=self.session.stdin, flush=True)
        lines = list(takewhile("end of rows\n".__ne__, self.session.stdout))
        seconds = time.perf_counter() - start
        if self.session.poll() is not None:
            raise EngineError(f"{self.name} ended on: {sql}")
        status = Path(f"/proc/{self.session.pid}/status").read_text()
        return Run(seconds, split_rows(lines), int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) << 10)


@cache
def launcher() -> ProcessPoolExecutor:
    """A small process to start programs from: a child's peak memory starts at its parent's."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"))


def time_process(command: list[str], folder: Path, environment: dict[str, str]) -> Run:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=errors, cwd=folder, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        out.seek(0)
        errors.seek(0)
        if status != 0:
            raise EngineError(f"{errors.read()}from: {command[-1]}")
        return Run(seconds, split_rows(out), usage.ru_maxrss * 1024)


def split_rows(lines: Iterable[str]) -> list[list[str]]:
    return [line.rstrip("\n").split("\t") for line in lines]


class Skep(Program):
    name = "Skep"
    statement_flag = "-e"
    warm_ups = 2

    def __init__(self, binary: Path, tables: list[Table], settings: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.command = [str(binary), "-S", *(f"--hiveconf={setting}" for setting in settings)]
        for table in tables:
            self.run(table.hive_ddl())


class PlainSkep(Skep):
    """Skep as its own peer: without the suite's set-up and settings."""

    name = "Plain"


class DuckDB(Program):
    """DuckDB's own program, not the Python wrapper around it. Views declare the types."""

    name = "DuckDB"
    statement_flag = "-c"
    session_settings = "SET parquet_metadata_cache = true;\n"

    def __init__(self, tables: list[Table]) -> None:
        super().__init__()
        package = next(Path(sys.prefix).glob("lib/*/site-packages/duckdb_cli"))
        binary = next(path for path in package.rglob("duckdb") if path.is_file())
        binary.chmod(0o755)
        self.command = [str(binary), "-init", os.devnull, "-batch", "-noheader", "-list"]
        self.command += ["-separator", "\t", "-nullvalue", "NULL"]
        if tables:
            self.command.append(str(self.scratch / "views.duckdb"))
            self.run(";".join(f"CREATE VIEW {t.name} AS FROM {self.reader(t)}" for t in tables))
            self.command.insert(1, "-readonly")

    @staticmethod
    def reader(table: Table) -> str:
        files = f"'{table.folder}/*'"
        if key := table.partition_key:
            files = f"'{table.folder}/*/*', hive_types={{{key}: '{table.key_type()}'}}"
        if table.format == "parquet":
            return f"read_parquet({files})"
        columns = ", ".join(f"{name}: '{kind}'" for name, kind in table.columns())
        return (
            f"read_csv({files}, delim='\x01', header=false, quote='', escape='', "
            f"nullstr='\\N', auto_detect=false, columns={{{columns}}})"
        )


class ClickHouse(Engine):
    """One chDB session, whose start is not timed. Views declare the types."""

    name = "chDB"
    cuts_decimals = True
    SETTINGS = (
        "join_use_nulls=1, group_by_use_nulls=1, aggregate_functions_null_for_empty=1",
        "union_default_mode='DISTINCT', intersect_default_mode='DISTINCT'",
        "except_default_mode='DISTINCT', joined_subquery_requires_alias=0, cast_keep_nullable=1",
        "prefer_column_name_to_alias=1, use_query_condition_cache=0, max_execution_time=30",
        "format_csv_delimiter='\\x01', format_csv_allow_double_quotes=0",
        "input_format_csv_trim_whitespaces=0, input_format_csv_detect_header=0",
        "output_format_decimal_trailing_zeros=1, format_tsv_null_representation='NULL'",
    )

    def __init__(self, tables: list[Table]) -> None:
        from chdb.session import Session

        super().__init__()
        self.session = Session(str(self.scratch))
        self.run(f"SET {', '.join(self.SETTINGS)}")
        for table in tables:
            self.run(f"CREATE VIEW {table.name} AS {self.reader(table)}")

    def __exit__(self, *_: object) -> None:
        self.session.close()
        super().__exit__()

    @staticmethod
    def reader(table: Table) -> str:
        def column(name: str, kind: str) -> str:
            kind = kind.replace("STRING", "String").replace("DATE", "Date32")
            nested = kind.replace("ARRAY<", "Array(").replace("MAP<", "Map(").replace(">", ")")
            return f"{name} {nested if nested != kind else f'Nullable({kind})'}"

        structure = ", ".join(column(*each) for each in table.columns())
        kind = {"text": "CSV", "parquet": "Parquet", "orc": "ORC"}[table.format]
        if not (key := table.partition_key):
            return f"SELECT * FROM file('{table.folder}/*', {kind}, '{structure}')"
        value = f"accurateCastOrNull(extract(_path, '{key}=([^/]*)'), '{table.key_type()}')"
        return f"SELECT *, {value} AS {key} FROM file('{table.folder}/*/*', {kind}, '{structure}')"

    def run(self, sql: str) -> Run:
        start = time.perf_counter()
        try:
            text = self.session.query(sql, "TSVRaw").bytes().decode(errors="replace")
        except RuntimeError as error:
            raise EngineError(str(error)) from error
        return Run(time.perf_counter() - start, split_rows(text.splitlines()))


class Spark(Engine):
    """One local session. Its start is not timed."""

    name = "Spark"

    def __init__(self, tables: list[Table], overrides: dict[str, str] | None = None) -> None:
        from pyspark.sql import SparkSession

        super().__init__()
        cores = os.cpu_count() or 1
        settings = {
            "spark.master": f"local[{cores}]",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.memory": "8g",
            "spark.driver.extraJavaOptions": f"-Dderby.system.home={self.scratch}",
            "spark.log.level": "ERROR",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": str(2 * cores),
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.warehouse.dir": str(self.scratch / "warehouse"),
            "spark.hadoop.hive.exec.dynamic.partition.mode": "nonstrict",
            "spark.hadoop.javax.jdo.option.ConnectionURL": (
                f"jdbc:derby:memory:{self.scratch.name};create=true"
            ),
        } | (overrides or {})
        self.session = SparkSession.builder.config(map=settings).enableHiveSupport().getOrCreate()
        for table in tables:
            self.session.sql(f"DROP TABLE IF EXISTS {table.name}")
            self.run(self.ddl(table))

    @staticmethod
    def ddl(table: Table) -> str:
        """Spark's own reader where it has one, which is faster than Hive's SerDe."""
        if table.format in ("json", "csv"):
            storage = f"USING {table.format} LOCATION '{table.folder}'"
            return f"CREATE TABLE {table.name} ({table.definition}) {storage}"
        return table.hive_ddl()

    def run(self, sql: str) -> Run:
        start = time.perf_counter()
        for statement in sql.rstrip("; \n").split(";"):
            rows = self.session.sql(statement).collect()
        seconds = time.perf_counter() - start
        return Run(seconds, [["NULL" if v is None else str(v) for v in row] for row in rows])
