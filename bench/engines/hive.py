import shutil
from pathlib import Path

from apache_metastore import hive4_home, write_site
from installs import maven_jars
from tables import Table

from engines.shell import Shell

CODE = Path(__file__).with_name("hive_shell")
OPENED = ("io", "lang", "net", "nio", "util", "util.concurrent", "util.concurrent.atomic")
# Tez in Hive's own process, with no port open. It runs one task at a time: with two at once, Hive
# fails or gives wrong sums.
TEZ = {
    "tez.local.mode": "true",
    "tez.local.mode.without.network": "true",
    "tez.ignore.lib.uris": "true",
    "tez.runtime.optimize.local.fetch": "true",
}
HIVE = {
    "hive.execution.engine": "tez",
    "hive.tez.container.size": 4096,
    "hive.auto.convert.join.noconditionaltask.size": 1 << 30,
    "hive.query.results.cache.enabled": "false",
    "hive.materializedview.rewriting": "false",
}


class Hive(Shell):
    """Hive 4 on Tez in local mode, with its metastore on Derby in the same process."""

    name = "Hive"
    always_warm = True
    print_end = ""  # HiveShell prints it after every statement.

    def __init__(self, tables: list[Table]) -> None:
        super().__init__()
        shutil.copytree(hive4_home() / "metastore_db", self.scratch / "metastore_db")
        folders = {
            name: self.scratch / name
            for name in (
                "hive.metastore.warehouse.dir",
                "hive.exec.scratchdir",
                "hive.user.install.directory",
                "hadoop.tmp.dir",
            )
        }
        write_site(self.scratch / "hive-site.xml", HIVE | TEZ | folders)
        self.command = ["java", "-Xmx8g", "-XX:+UseParallelGC", f"-Djava.io.tmpdir={self.scratch}"]
        self.command += [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in OPENED]
        paths = [self.scratch, *sorted(maven_jars(CODE / "pom.xml").glob("*.jar"))]
        self.command += ["-cp", ":".join(map(str, paths)), str(CODE / "HiveShell.java")]
        for table in tables:
            self.run(table.hive_ddl())
