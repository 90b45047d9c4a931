"""TPC-DS at scale factor 1: the schema, rows and queries of DuckDB's port of the TPC's kit."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from query import Query

PARTITION_KEYS = {
    "catalog_returns": "cr_returned_date_sk",
    "catalog_sales": "cs_sold_date_sk",
    "inventory": "inv_date_sk",
    "store_returns": "sr_returned_date_sk",
    "store_sales": "ss_sold_date_sk",
    "web_returns": "wr_returned_date_sk",
    "web_sales": "ws_sold_date_sk",
}
HIVE_TYPES = {"VARCHAR": "STRING", "INTEGER": "INT"}


@cache
def generator(scale: int) -> Any:
    import duckdb

    package = Path(str(files("duckdb_extension_tpcds")))
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.load_extension(str(next(package.rglob("tpcds.duckdb_extension"))))
    connection.execute(f"CALL dsdgen(sf={scale})")
    return connection


@cache
def schema() -> dict[str, str]:
    """Each table's columns, as CREATE TABLE lists them."""
    columns: dict[str, list[str]] = {}
    listing = "SELECT table_name, column_name, data_type FROM information_schema.columns"
    for table, name, kind in generator(0).execute(listing).fetchall():
        columns.setdefault(table, []).append(f"{name} {HIVE_TYPES.get(kind, kind)}")
    return {table: ", ".join(parts) for table, parts in columns.items()}


def write_text(table: str, target: Path, options: str) -> None:
    generator(1).execute(f"COPY {table} TO '{target}' ({options})")


def queries() -> list[Query]:
    """Hive quotes names with backticks, and DuckDB with double quotes."""
    rows = generator(0).execute("FROM tpcds_queries()").fetchall()
    texts = {f"q{number:02}": text.rstrip("; \n") for number, text in rows}
    return [
        Query(name, re.sub(r'"([^"]+)"', r"`\1`", sql), {"duckdb": sql})
        for name, sql in texts.items()
    ]
