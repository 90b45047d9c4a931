"""Skep and its peers behind one interface: declare tables, run a statement, time it."""

from engines.base import Engine, EngineError, Rows, Run
from engines.clickhouse import ClickHouse
from engines.duck import DuckDB
from engines.hive import Hive
from engines.skep import Skep
from engines.spark import Spark

__all__ = ["ClickHouse", "DuckDB", "Engine", "EngineError", "Hive", "Rows", "Run", "Skep", "Spark"]
