"""Apache Hive's own metastore service, on loopback, over Derby.

with hive_metastore(folder) as metastore:
    skep("--hiveconf", f"hive.metastore.uris={metastore.uri}", ...)
"""

import os
import shutil
import subprocess
import tarfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from installs import install_once, maven_jars, spark_home
from loopback import free_port, serving

POM = Path(__file__).with_name("apache_metastore.pom.xml")
PACKAGE = "org.apache.hadoop.hive.metastore"
JAVA = ["java", "-Xmx2g", "--add-opens=java.base/java.net=ALL-UNNAMED"]


@dataclass
class Metastore:
    port: int
    warehouse: Path

    @property
    def uri(self):
        return f"thrift://127.0.0.1:{self.port}"


def write_site(path, properties):
    entries = "".join(
        f"<property><name>{name}</name><value>{escape(str(value))}</value></property>\n"
        for name, value in properties.items()
    )
    path.write_text(f"<configuration>\n{entries}</configuration>\n")


def hive4_home():
    """The distribution's folder, with Hadoop in its `lib` and an empty `metastore_db`."""
    jars = maven_jars(POM)

    def install(folder):
        with tarfile.open(next(jars.glob("*.tar.gz"))) as archive:
            archive.extractall(folder, filter="data")
        home = next(folder.iterdir()).rename(folder / "home")
        for jar in jars.glob("*.jar"):
            # hive-exec has its own copies of other libraries, so it goes last.
            shutil.copy(jar, home if jar.name.startswith("hive-exec") else home / "lib")
        tool = f"{PACKAGE}.tools.schematool.MetastoreSchemaTool"
        subprocess.run(
            [*JAVA, "-cp", home / "lib/*", tool, "-initSchema", "-dbType", "derby"],
            cwd=home,
            env=os.environ | {"METASTORE_HOME": str(home)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=True,
        )

    return install_once("hive-metastore", POM, install) / "home"


@contextmanager
def hive_metastore(folder, version=4, settings=None, durable=False):
    """Starts version 4 or 2 (2.3), keeping all in `folder`. Derby syncs only if `durable`."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    metastore = Metastore(free_port(), folder / "warehouse")
    site = {"hive.metastore.warehouse.dir": f"file:{metastore.warehouse}"}
    if version == 4:
        home = hive4_home()
        shutil.copytree(home / "metastore_db", folder / "metastore_db")
        libraries = f"{home}/lib/*:{home}/*"
        main = [f"{PACKAGE}.HiveMetaStore", "-p", str(metastore.port)]
        site |= {
            "metastore.thrift.bind.host": "127.0.0.1",
            "metastore.expression.proxy": f"{PACKAGE}.DefaultPartitionExpressionProxy",
            "metastore.task.threads.always": f"{PACKAGE}.events.EventCleanerTask",
            "metastore.txn.opentxn.timeout": "600s",  # It fails a call that takes longer.
        }
    else:
        libraries = spark_home() / "jars/*"
        main = [Path(__file__).with_name("Hive2Metastore.java"), str(metastore.port)]
        site |= {"datanucleus.schema.autoCreateAll": "true"}
        site |= {"datanucleus.connectionPoolingType": "DBCP"}  # Spark leaves out BoneCP.
        site |= {"hive.metastore.schema.verification": "false"}
    write_site(folder / "hive-site.xml", site | (settings or {}))
    options = [] if durable else ["-Dderby.system.durability=test"]
    command = [*JAVA, *options, "-cp", f"{folder}:{libraries}", *main]
    with serving(command, metastore.port, folder / "metastore.log", cwd=folder):
        yield metastore
