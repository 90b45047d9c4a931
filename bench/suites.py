"""The suites: lists of queries, with their tables and peers."""

import re
from dataclasses import dataclass, field

import allowances
import etl
import tpcds
from engines import ClickHouse, DuckDB, Hive, Spark
from query import Query, load_queries
from tables import COLUMNS, TPCH

Peer = type[DuckDB] | type[ClickHouse] | type[Spark] | type[Hive]


@dataclass
class Suite:
    title: str
    queries: list[Query]
    tables: list[str]
    format: str
    peers: list[Peer]
    repeats: int = 3
    settings: tuple[str, ...] = ()
    setup: Query | None = None  # Not timed.
    # Skep as its own peer, without the setup: by name, its settings.
    other_skeps: dict[str, tuple[str, ...]] = field(default_factory=dict)
    session: bool = False  # Also repeat each query in one session.
    headline: bool = False  # Whether it is in the summary and the chart.


def tpch(names: str = ".*") -> list[Query]:
    queries = allowances.allow(load_queries("tpch"), allowances.TPCH)
    return [query for query in queries if re.fullmatch(names, query.name)]


def partitioned_write(file_format: str) -> Query:
    rows = "SELECT *, substr(CAST(l_shipdate AS STRING), 1, 7) AS ship_month FROM lineitem"
    hive = (
        f"DROP TABLE IF EXISTS months PURGE; CREATE TABLE months ({COLUMNS['lineitem']}) "
        f"PARTITIONED BY (ship_month STRING) STORED AS {file_format}; "
        f"INSERT OVERWRITE TABLE months PARTITION (ship_month) {rows}"
    )
    copy = f"COPY ({rows}) TO 'months' (FORMAT parquet, PARTITION_BY ship_month, OVERWRITE)"
    totals = "SELECT ship_month, count(*), sum(l_quantity) FROM {} GROUP BY ship_month ORDER BY 1"
    files = "read_parquet('months/*/*', hive_types={ship_month: 'VARCHAR'})"
    check = Query("totals", totals.format("months"), {"duckdb": totals.format(files)})
    return Query("84 partitions", hive, {"duckdb": copy}, check)


def acid_suites() -> dict[str, Suite]:
    acid = "STORED AS ORC TBLPROPERTIES ('transactional'='true', 'no_auto_compaction'='true')"
    updated = (
        "ALTER TABLE lineitem RENAME TO plain;"
        f"CREATE TABLE lineitem {acid} AS SELECT * FROM plain;"
        "UPDATE lineitem SET l_tax = l_tax WHERE l_partkey % 100 = 0"
    )
    scans = load_queries("scans") + tpch("q01|q06")
    suites = {
        f"acid-{name}": Suite(
            f"lineitem, ACID with 1% of rows updated{note}, against plain ORC",
            scans,
            ["lineitem"],
            "orc",
            [],
            repeats=7,
            setup=Query("setup", updated + then),
            other_skeps={"Plain ORC": ()},
        )
        for name, note, then in (
            ("updated", "", ""),
            ("compacted", " and compacted", "; ALTER TABLE lineitem COMPACT 'major'"),
        )
    }
    create = "CREATE TABLE one (a INT, b STRING) STORED AS ORC"
    setup = Query("setup", f"{create} TBLPROPERTIES ('transactional'='true')", {"spark": create})
    count = Query("count", "SELECT count(*) FROM one")
    insert = Query("one row", "INSERT INTO one VALUES (1, 'x')", check=count)
    series = Query("100 in one session", ";".join([insert.sql] * 100), check=count)
    title = "INSERT into an ACID table; Spark's is plain ORC"
    return suites | {"acid-insert": Suite(title, [insert, series], [], "orc", [Spark], setup=setup)}


def warehouse_suites() -> dict[str, Suite]:
    readers: dict[str, list[Peer]] = {
        "text": [DuckDB, ClickHouse],
        "Parquet": [DuckDB, ClickHouse],
        "ORC": [ClickHouse, Spark],
    }
    decision_support = allowances.allow(tpcds.queries(), allowances.TPCDS)
    workloads = (
        ("", "TPC-H", tpch(), TPCH, 3),
        ("tpcds-", "TPC-DS", decision_support, [f"tpcds/{name}" for name in tpcds.schema()], 1),
    )
    return {
        prefix + kind.lower(): Suite(
            f"{title}, {kind}",
            queries,
            tables,
            kind.lower(),
            peers,
            repeats,
            session=True,
            headline=True,
        )
        for prefix, title, queries, tables, repeats in workloads
        for kind, peers in readers.items()
    }


def log_suites() -> dict[str, Suite]:
    def scans(title: str, table: str, file_format: str) -> Suite:
        peers: list[Peer] = [DuckDB, ClickHouse]
        queries = load_queries(table)
        return Suite(title, queries, [table], file_format, peers, session=True, headline=True)

    return {
        "logs": scans("Web log, text", "logs", "text"),
        "events": scans("Wide log, Parquet", "events", "parquet"),
        "small-files": scans("20,000 text files", "pieces", "text"),
        "etl": Suite("ETL script", [etl.script()], ["logs"], "text", [DuckDB], headline=True),
    }


def scale_suites() -> dict[str, Suite]:
    large = [f"sf10/{name}" for name in TPCH]
    return {
        "sf10": Suite(
            "TPC-H SF10, Parquet, Skep limited to 2 GiB",
            tpch(),
            large,
            "parquet",
            [DuckDB],
            repeats=1,
            settings=("skep.memory.limit=2GB",),
        ),
        "threads": Suite(
            "TPC-H SF10, Parquet, on all threads against one",
            tpch(),
            large,
            "parquet",
            [],
            repeats=1,
            other_skeps={"One thread": ("skep.threads=1",)},
        ),
    }


def all_suites() -> dict[str, Suite]:
    suites = {
        "startup": Suite("Start-up", [Query("SELECT 1", "SELECT 1")], [], "text", [DuckDB], 31),
        "spill": Suite(
            "Web log, text, Skep limited to 512 MB and DuckDB not at all",
            load_queries("spill"),
            ["logs"],
            "text",
            [DuckDB],
            repeats=1,
            settings=("skep.memory.limit=512MB",),
        ),
        "functions": Suite(
            "Functions, Parquet", load_queries("functions"), ["logs"], "parquet", [DuckDB]
        ),
        "hive": Suite(
            "TPC-H, ORC, against Hive", tpch("q01|q03|q06|q12"), TPCH, "orc", [Hive], session=True
        ),
    }
    for name in ("rcfile", "sequencefile", "avro", "json", "csv"):
        suites[name] = Suite(
            f"lineitem, {name}", load_queries("scans"), ["lineitem"], name, [Spark]
        )
    writers: dict[str, Peer] = {"parquet": DuckDB, "orc": Spark}
    for name, peer in writers.items():
        title = f"Text lineitem into {name} partitions"
        suites[f"write-{name}"] = Suite(
            title, [partitioned_write(name)], ["lineitem"], "text", [peer], repeats=2
        )
    return warehouse_suites() | log_suites() | scale_suites() | suites | acid_suites()
