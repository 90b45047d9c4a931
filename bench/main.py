"""Time Skep beside its peers on the same files, and check that the rows are equal.

Skep and DuckDB start a new process for every run. Spark keeps one session, and needs Java 17.
"""

import argparse
import importlib
import os
import re
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import etl
import tpcds
from compare import UNCHECKED, Query, compare, load_queries
from data import Data
from engines import ClickHouse, DuckDB, Engine, PlainSkep, Skep, Spark
from tables import COLUMNS, TPCH

Peer = type[DuckDB] | type[ClickHouse] | type[Spark]


@dataclass
class Suite:
    title: str
    queries: list[Query]
    tables: list[str]
    format: str
    peers: list[Peer]
    repeats: int = 0
    settings: tuple[str, ...] = ()
    setup: Query | None = None  # Not timed.
    against_plain: bool = False  # Also run Skep without the setup and the settings.
    session: bool = False  # Also repeat each query in one session.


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
    scans = load_queries("scans") + [
        q for q in load_queries("tpch") if re.fullmatch("q0?[16]", q.name)
    ]
    suites = {
        f"acid-{name}": Suite(
            f"lineitem, ACID with 1% of rows updated{note}, against plain ORC",
            scans,
            ["lineitem"],
            "orc",
            [],
            repeats=7,
            setup=Query("setup", updated + then),
            against_plain=True,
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
    return suites | {
        "acid-insert": Suite(title, [insert, series], [], "orc", [Spark], 3, setup=setup)
    }


def warehouse_suites() -> dict[str, Suite]:
    tpch = load_queries("tpch")
    decision_support = [
        Query(name, tpcds.as_hiveql(sql), {"duckdb": tpcds.for_doubles(sql)})
        for name, sql in tpcds.queries().items()
    ]
    tables = [f"tpcds/{name}" for name in tpcds.schema()]
    readers: dict[str, list[Peer]] = {
        "text": [DuckDB, ClickHouse],
        "parquet": [DuckDB, ClickHouse],
        "orc": [ClickHouse, Spark],
    }
    suites = {}
    for name, peers in readers.items():
        suites[name] = Suite(f"TPC-H SF1, {name}", tpch, TPCH, name, peers, session=True)
        suites[f"tpcds-{name}"] = Suite(
            f"TPC-DS SF1, {name}", decision_support, tables, name, peers, session=True
        )
    both: list[Peer] = [DuckDB, ClickHouse]
    large = [f"sf10/{name}" for name in TPCH]
    return suites | {
        "logs": Suite("Web log, text", load_queries("logs"), ["logs"], "text", both),
        "events": Suite("Wide log, Parquet", load_queries("events"), ["events"], "parquet", both),
        "small-files": Suite("20,000 text files", load_queries("pieces"), ["pieces"], "text", both),
        "etl": Suite("ETL script", [etl.script()], ["logs"], "text", [DuckDB]),
        "sf10": Suite(
            "TPC-H SF10, Parquet, Skep limited to 2 GiB",
            tpch,
            large,
            "parquet",
            [DuckDB],
            repeats=1,
            settings=("skep.memory.limit=2GB",),
        ),
        "threads": Suite(
            "TPC-H SF10, Parquet, on one thread against all",
            tpch,
            large,
            "parquet",
            [],
            repeats=1,
            settings=("skep.threads=1",),
            against_plain=True,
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
            "Functions, Parquet", load_queries("functions"), ["logs"], "parquet", [DuckDB, Spark]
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
            title, [partitioned_write(name)], ["lineitem"], "text", [peer]
        )
    return suites | warehouse_suites() | acid_suites()


def scenarios() -> list[str]:
    """Benchmarks that are more than a list of queries. Each module has `run(skep, data)`."""
    return sorted(path.stem for path in (Path(__file__).parent / "scenarios").glob("[a-z]*.py"))


def main() -> None:
    suites = all_suites()
    names = [*suites, *scenarios()]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("suite", nargs="*", choices=names, help="what to run (default: all)")
    parser.add_argument("--skep", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", default="", metavar="REGEX", help="the queries to run, by name")
    parser.add_argument("--repeats", type=int, help="runs of each query (default: 3; 2 with Spark)")
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        choices=("duckdb", "chdb", "spark"),
        help="a peer to leave out",
    )
    args = parser.parse_args()

    skep = args.skep.resolve()
    data = Data(Path(os.environ["SKEP_CACHE"]) / "bench", skep)
    for name in args.suite or names:
        if name not in suites:
            importlib.import_module(f"scenarios.{name}").run(skep, data)
            continue
        suite = suites[name]
        tables = data.tables(suite.tables, suite.format)
        queries = [query for query in suite.queries if re.search(args.only, query.name)]
        peers = [peer for peer in suite.peers if peer.name.lower() not in args.without]
        with ExitStack() as stack:
            engines: list[Engine] = [stack.enter_context(Skep(skep, tables, suite.settings))]
            engines += [stack.enter_context(peer(tables)) for peer in peers]
            if suite.setup:
                for engine in engines:
                    suite.setup.run(engine)
            if suite.against_plain:
                engines.append(stack.enter_context(PlainSkep(skep, tables)))
            repeats = args.repeats or suite.repeats or (2 if Spark in peers else 3)
            compare(suite.title, queries, engines, repeats, suite.session)
    if UNCHECKED:
        sys.exit(f"No peer gave Skep's rows for: {', '.join(UNCHECKED)}")


if __name__ == "__main__":
    main()
