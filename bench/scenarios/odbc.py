"""A million rows, and a small query's round trip, through the ODBC driver and `skep -u`."""

import importlib
import subprocess
import sys
import tempfile
from collections.abc import Callable
from ctypes import byref, c_double, c_long, create_string_buffer
from pathlib import Path
from typing import Any

import unixodbc as odbc
from data import Data
from harness import ROOT
from installs import python_packages
from measure import median_seconds
from report import print_table

from server import Server

ROWS = 1_000_000
TRIPS = 500
QUERY = "SELECT id, price, name, day FROM wide"
CREATE = """CREATE TABLE wide STORED AS ORC AS
WITH n AS (SELECT pos FROM (SELECT posexplode(split(space(999), ' '))) t)
SELECT id, id / 4 AS price, concat('customer number ', id) AS name,
       date_add(DATE '2020-01-01', CAST(id % 1000 AS INT)) AS day
FROM (SELECT a.pos * 1000L + b.pos AS id FROM n a, n b) t WHERE id < {}"""


def checked_seconds(work: Callable[[], int], expected: int) -> float:
    seconds, result = median_seconds(work, 5)
    if result != expected:
        raise RuntimeError(f"{work.__name__} gave {result}, not {expected}")
    return seconds


def fetch_blocks(statement: Any) -> int:
    """As a C program would: bound arrays, 4,096 rows a call."""
    block, name_size = 4096, 32
    ids, fetched = (c_long * block)(), c_long()
    prices, names, days = (
        (c_double * block)(),
        *map(create_string_buffer, (block * name_size, block * 6)),
    )
    statement.SetStmtAttr(odbc.ROW_ARRAY_SIZE, block, 0)
    statement.SetStmtAttr(odbc.ROWS_FETCHED_PTR, byref(fetched), 0)
    statement.BindCol(1, odbc.C_BIGINT, ids, 0, None)
    statement.BindCol(2, odbc.DOUBLE, prices, 0, None)
    statement.BindCol(3, odbc.CHAR, names, name_size, None)
    statement.BindCol(4, odbc.DATE, days, 0, None)
    statement.run(QUERY)
    total = 0
    while statement.Fetch() != odbc.NO_DATA:
        total += sum(memoryview(ids).cast("B").cast("q")[: fetched.value])
    statement.FreeStmt(2)
    statement.SetStmtAttr(odbc.ROW_ARRAY_SIZE, 1, 0)
    statement.SetStmtAttr(odbc.ROWS_FETCHED_PTR, None, 0)
    return total


def time_shell(server: Any, folder: Path, *arguments: str) -> tuple[float, float]:
    """Each run is a new process, which for `-u` also signs in."""

    def run_script(script: str) -> Callable[[], int]:
        def shell() -> int:
            with (folder / "rows").open("wb") as rows:
                command = [server.skep, "-S", *arguments, "-e", script]
                subprocess.run(command, env=server.env, stdout=rows, check=True)
            return (folder / "rows").stat().st_size

        return shell

    size = len(server.run("-S", "-e", QUERY))
    trips = checked_seconds(run_script("SELECT 1;" * TRIPS), 2 * TRIPS)
    return checked_seconds(run_script(QUERY), size), trips


def run(skep: Path, data: Data) -> None:
    sys.path.append(str(python_packages(ROOT / "tests/integration/odbc/requirements.txt")))
    pyodbc = importlib.import_module("pyodbc")
    driver = skep.parents[1] / "lib/libskepodbc.so"
    id_sum = ROWS * (ROWS - 1) // 2
    with (
        tempfile.TemporaryDirectory() as home,
        Server(home, "--no-web", auth=False, skep=skep) as server,
    ):
        server.run("-S", "-e", CREATE.format(ROWS))
        place = f"Host=127.0.0.1;Port={server.port}"
        connection = odbc.connect(place, driver)
        statement = odbc.Handle(odbc.STMT, connection)
        cursor = pyodbc.connect(f"Driver={driver};{place}", autocommit=True).cursor()

        def c_trips() -> int:
            total = 0
            for _ in range(TRIPS):
                statement.run("SELECT 1")
                total += int(statement.rows()[0][0])
            return total

        def pyodbc_rows() -> int:
            return sum(row[0] for row in cursor.execute(QUERY))

        def pyodbc_trips() -> int:
            return sum(cursor.execute("SELECT ?", 1).fetchall()[0][0] for _ in range(TRIPS))

        results = {
            "ODBC, bound arrays": (
                checked_seconds(lambda: fetch_blocks(statement), id_sum),
                checked_seconds(c_trips, TRIPS),
            ),
            "pyodbc": (checked_seconds(pyodbc_rows, id_sum), checked_seconds(pyodbc_trips, TRIPS)),
            "`skep -u`": time_shell(server, Path(home), "-u", server.url),
            "`skep`, no server": time_shell(server, Path(home)),
        }
        cursor.connection.close()
        connection.free()

    print(f"\n### {ROWS:,} rows of 4 columns, and `SELECT 1`, from `skep serve` on loopback")
    table = [
        [name, f"{rows:.3f} s", f"{trips / TRIPS * 1000:.2f} ms"]
        for name, (rows, trips) in results.items()
    ]
    print_table(["Client", "All rows", "Round trip"], table)
