import os
from importlib.resources import files

from tables import Table

from engines.base import Run
from engines.shell import Shell


class DuckDB(Shell):
    """DuckDB's own program, not the Python wrapper around it. Stored views declare the types."""

    name = "DuckDB"
    # `cache_local_files` gains nothing over the operating system's cache.
    session_setup = ("SET parquet_metadata_cache = true",)

    def __init__(self, tables: list[Table]) -> None:
        super().__init__()
        if all(table.format == "text" for table in tables):
            self.warm_ups = 0  # It keeps nothing of a CSV file.
        binary = str(files("duckdb_cli") / "duckdb")
        os.chmod(binary, 0o755)
        self.command = [binary, "-init", os.devnull, "-batch", "-bail", "-noheader", "-list"]
        self.command += ["-separator", "\t", "-nullvalue", "NULL"]
        if any(table.format == "text" for table in tables):
            # With no statistics, TPC-DS Q64 would spill until the disk is full.
            self.command += ["-cmd", "SET max_temp_directory_size = '10GB'"]
        if tables:
            self.command.append(str(self.scratch / "views.duckdb"))
            self.run(";".join(f"CREATE VIEW {t.name} AS FROM {reader(t)}" for t in tables))
            self.command.insert(1, "-readonly")

    def run(self, sql: str) -> Run:
        return self.run_process("-c", sql)


def reader(table: Table) -> str:
    source = f"'{table.glob()}'"
    if key := table.partition_key:
        source += f", hive_partitioning=true, hive_types={{{key}: '{table.key_type()}'}}"
    if table.format == "parquet":
        return f"read_parquet({source})"
    columns = ", ".join(f"{name}: '{kind}'" for name, kind in table.columns())
    return (
        f"read_csv({source}, delim='\x01', header=false, quote='', escape='', "
        f"nullstr='\\N', auto_detect=false, columns={{{columns}}})"
    )
