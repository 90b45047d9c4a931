from pathlib import Path

from tables import Table

from engines.base import Run
from engines.shell import Shell


class Skep(Shell):
    name = "Skep"
    warm_ups = 2

    def __init__(self, binary: Path, tables: list[Table], settings: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.command = [str(binary), "-S", *(f"--hiveconf={setting}" for setting in settings)]
        if tables:
            self.run(";".join(table.hive_ddl() for table in tables))

    def run(self, sql: str) -> Run:
        return self.run_process("-e", sql)
