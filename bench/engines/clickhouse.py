import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tables import Table

from engines.base import Engine, EngineError, Run, split_rows

# A session in memory starts sooner than one that loads stored views. By default it would keep the
# footers of only 5,000 files.
CONNECTION = ":memory:?parquet_metadata_cache_max_entries=100000"
SETTINGS = (
    # Standard SQL.
    "join_use_nulls=1, group_by_use_nulls=1, aggregate_functions_null_for_empty=1",
    "union_default_mode='DISTINCT', intersect_default_mode='DISTINCT'",
    "except_default_mode='DISTINCT', joined_subquery_requires_alias=0, cast_keep_nullable=1",
    "prefer_column_name_to_alias=1",
    # Hive's text, in and out.
    "format_csv_delimiter='\\x01', format_csv_allow_double_quotes=0",
    "input_format_csv_trim_whitespaces=0, input_format_csv_detect_header=0",
    "output_format_decimal_trailing_zeros=1, format_tsv_null_representation='NULL'",
    # No results are remembered, of filters or of counts.
    "use_query_condition_cache=0, use_cache_for_count_from_files=0",
    # A fifth faster than mmap on small files, and no slower on large ones.
    "storage_file_read_method='pread'",
    "max_execution_time=30",
)
FORMATS = {"text": "CSV", "parquet": "Parquet", "orc": "ORC"}


class ClickHouse(Engine):
    """chDB. A first touch is the start of a session, the views that the query names, and itself."""

    name = "chDB"

    def __init__(self, tables: list[Table]) -> None:
        super().__init__()
        self.tables = tables
        self.session: subprocess.Popen[str] | None = None

    @contextmanager
    def process(self) -> Iterator[subprocess.Popen[str]]:
        with subprocess.Popen(
            [sys.executable, Path(__file__).with_name("clickhouse_session.py"), CONNECTION],
            cwd=self.scratch,
            env=os.environ | {"TMPDIR": str(self.scratch), "TZ": "UTC"},
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, sql: str) -> Run:
        words = re.findall(r"'[^']*'|\w+", sql.lower())
        with self.process() as process:
            return ask(process, f"{setup([t for t in self.tables if t.name in words])};\n{sql}")

    def run_in_session(self, sql: str) -> Run:
        if not self.session or self.session.poll() is not None:
            self.session = self.enter_context(self.process())
            ask(self.session, setup(self.tables))
        return ask(self.session, sql)


def ask(process: subprocess.Popen[str], sql: str) -> Run:
    assert process.stdin and process.stdout
    print(json.dumps(sql), file=process.stdin, flush=True)
    if not (answer := process.stdout.readline()):
        raise EngineError(f"the session ended with status {process.wait()}")
    seconds, rows, error = json.loads(answer)
    if error:
        raise EngineError(error)
    return Run(seconds, split_rows(rows.splitlines()))


def setup(tables: list[Table]) -> str:
    views = [f"CREATE VIEW {table.name} AS {reader(table)}" for table in tables]
    return ";\n".join([f"SET {', '.join(SETTINGS)}", *views])


def column(name: str, kind: str) -> str:
    kind = kind.replace("STRING", "String").replace("DATE", "Date32")
    nested = kind.replace("ARRAY<", "Array(").replace("MAP<", "Map(").replace(">", ")")
    return f"{name} {nested if nested != kind else f'Nullable({kind})'}"


def reader(table: Table) -> str:
    columns, selected = [column(*each) for each in table.columns()], "*"
    if key := table.partition_key:
        # Its Hive partitioning takes the partition of NULLs only as a string.
        columns.append(f"{key} LowCardinality(String)")
        selected = f"* REPLACE (accurateCastOrNull({key}, '{table.key_type()}') AS {key})"
    source = f"file('{table.glob()}', {FORMATS[table.format]}, '{', '.join(columns)}')"
    return f"SELECT {selected} FROM {source}"
