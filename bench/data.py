"""Makes each table's files on first use, and keeps them."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import query
import tpcds
from engines import DuckDB, Skep
from tables import COLUMNS, Table

HIVE_TEXT = "FORMAT csv, DELIMITER '\x01', HEADER false, QUOTE '', ESCAPE '', NULLSTR '\\N'"


class Data:
    """A table goes by its name, or as `tpcds/NAME`, or as `sf10/NAME` for TPC-H at that scale."""

    def __init__(self, folder: Path, skep: Path) -> None:
        self.folder = folder
        self.skep = skep

    def tables(self, names: list[str], file_format: str) -> list[Table]:
        """The tables, with their files in the operating system's cache."""
        tables = [self.table(name, file_format) for name in names]
        for table in tables:
            read = ["find", str(table.folder), "-type", "f", "-exec", "cat", "{}", "+"]
            subprocess.run(read, stdout=subprocess.DEVNULL, check=True)
        return tables

    def table(self, path: str, file_format: str) -> Table:
        family, _, name = path.rpartition("/")
        folder = self.folder / file_format / path
        if family == "tpcds":
            key = tpcds.PARTITION_KEYS.get(name, "")
            table = Table(name, file_format, folder, tpcds.schema()[name], key)
        else:
            key = "batch" if name == "pieces" else ""
            table = Table(name, file_format, folder, COLUMNS[name], key)
        if not folder.exists():
            partial = replace(table, folder=folder.with_suffix(".partial"))
            shutil.rmtree(partial.folder, ignore_errors=True)
            partial.folder.mkdir(parents=True)
            self.make(family, partial, path)
            partial.folder.rename(folder)
        return table

    def make(self, family: str, table: Table, path: str) -> None:
        if table.name == "pieces":
            self.make_pieces(table)
        elif table.name == "events":
            self.convert(
                self.table("logs", "text"), table, (query.FOLDER / "make_events.sql").read_text()
            )
        elif table.format != "text":
            source = self.table(path, "text")
            self.convert(source, table)
            if family.startswith("sf"):
                shutil.rmtree(source.folder)  # No suite reads these gigabytes of text.
        elif table.name == "logs":
            with DuckDB([]) as duckdb:
                rows = (query.FOLDER / "make_logs.sql").read_text()
                duckdb.run(f"COPY ({rows}) TO '{table.folder}/000000_0' ({HIVE_TEXT})")
        elif family == "tpcds":
            self.make_tpcds(table)
        else:
            self.make_tpch(table, family.removeprefix("sf") or "1")

    def make_tpch(self, table: Table, scale: str) -> None:
        command = ["tpchgen-cli", "-s", scale, "--tables", table.name, "--stdout"]
        with (
            subprocess.Popen(command, stdout=subprocess.PIPE) as generator,
            open(table.folder / "000000_0", "wb") as target,
        ):
            assert generator.stdout
            while lines := generator.stdout.read(1 << 24) + generator.stdout.readline():
                target.write(lines.replace(b"|\n", b"\n").replace(b"|", b"\x01"))
        assert generator.returncode == 0

    def make_tpcds(self, table: Table) -> None:
        if not table.partition_key:
            return tpcds.write_text(table.name, table.folder / "000000_0", HIVE_TEXT)
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            tpcds.write_text(table.name, Path(scratch, "000000_0"), HIVE_TEXT)
            self.convert(replace(table, folder=Path(scratch), partition_key=""), table)

    def make_pieces(self, table: Table) -> None:
        """200 partitions of 100 files of 100 rows, as a collector that flushes often leaves."""
        with open(self.table("logs", "text").folder / "000000_0", "rb") as source:
            for number in range(20_000):
                path = table.folder / f"batch={number // 100}" / f"part-{number:05}"
                os.makedirs(path.parent, exist_ok=True)
                path.write_bytes(b"".join(source.readline() for _ in range(100)))

    def convert(self, source: Table, target: Table, rows: str = "") -> None:
        names = [name for name, _ in target.columns()] + [target.partition_key]
        rows = rows or f"SELECT {', '.join(filter(None, names))} FROM {source.name}"
        limits = [f"hive.exec.max.dynamic.partitions{each}=5000" for each in ("", ".pernode")]
        with Skep(self.skep, [source], tuple(limits)) as skep:
            skep.run(f"{target.hive_ddl('copy')}; INSERT INTO copy\n{rows}")
