"""Users' functions over 10 million rows: a jar beside Spark, and a plug-in beside built-ins."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from data import Data
from engines import Run, Skep, Spark
from installs import spark_home
from report import print_table
from tables import Table

CODE = Path(__file__).parent / "udf_code"
JAVA_QUERY = "SELECT count(*), sum(length(url_path(url))) FROM logs"
TWINS = {
    "ascii": "SELECT sum({}(user_name)) FROM logs",
    "concat": "SELECT sum(octet_length({}(ip, user_name))) FROM logs",
    "sum": "SELECT status, {}(bytes) FROM logs GROUP BY status ORDER BY status",
}


def best(engine: Callable[[str], Run], query: str, repeats: int) -> Run:
    return min((engine(query) for _ in range(repeats)), key=lambda done: done.seconds)


def doubled(table: Table, folder: Path) -> Table:
    folder.mkdir()
    for number, file in enumerate(2 * sorted(table.folder.glob("[!._]*"))):
        (folder / f"{number:06}_0").hardlink_to(file)
    return replace(table, folder=folder)


def time_jar(skep: Path, logs: Table, scratch: Path) -> None:
    """Both engines take Hive's classes from Spark's jars."""
    jars = spark_home() / "jars"
    jar = scratch / "udf.jar"
    compiler = ["javac", "-nowarn", "-proc:none", "-cp", f"{jars}/*", "-d", str(scratch)]
    subprocess.run([*compiler, CODE / "UrlPath.java"], check=True, capture_output=True)
    subprocess.run(["jar", "cf", jar, "-C", scratch, "UrlPath.class"], check=True)
    create = f"CREATE FUNCTION url_path AS 'UrlPath' USING JAR '{jar}'"

    with Skep(skep, [logs], (f"skep.java.classpath={jars}",)) as ours:
        ours.run(create)
        cold = best(ours.run, JAVA_QUERY, 3)
        warm = best(ours.run_in_session, JAVA_QUERY, 5)
    with Spark([logs]) as spark:
        spark.run(create)
        theirs = best(spark.run, JAVA_QUERY, 5)
    assert cold.rows == warm.rows == theirs.rows, (warm.rows, theirs.rows)
    rows = []
    for name, done in ("In a session", warm), ("A new process and JVM", cold):
        ratio = theirs.seconds / done.seconds
        rows.append([name, f"{done.seconds:.2f} s", f"{theirs.seconds:.2f} s", f"{ratio:.1f}"])
    title = f"Java UDF, {int(warm.rows[0][0]):,} rows"
    print_table([title, "Skep", "Spark, warm", "Spark / Skep"], rows)


def time_plug_in(skep: Path, logs: Table, scratch: Path) -> None:
    library = scratch / "libtwins.so"
    flags = ["-std=c++17", "-O2", "-shared", "-fPIC", f"-I{skep.parents[1] / 'include'}"]
    compiler = os.environ.get("CXX", "clang++")
    subprocess.run([compiler, *flags, CODE / "twins.cpp", "-o", library], check=True)
    rows = []
    with Skep(skep, [logs]) as engine:
        for name, query in TWINS.items():
            engine.run(f"CREATE FUNCTION my_{name} AS '{name}' USING FILE '{library}'")
            own = best(engine.run_in_session, query.format(name), 9)
            twin = best(engine.run_in_session, query.format(f"my_{name}"), 9)
            assert own.rows == twin.rows, (own.rows, twin.rows)
            ratio = twin.seconds / own.seconds
            times = [f"{each.seconds:.3f} s" for each in (own, twin)]
            rows.append([f"`{name}`", *times, f"{ratio:.2f}"])
    print_table(["Function", "Built-in", "Plug-in", "Plug-in / built-in"], rows)


def run(skep: Path, data: Data) -> None:
    (source,) = data.tables(["logs"], "parquet")
    with tempfile.TemporaryDirectory(dir=data.folder) as scratch:
        logs = doubled(source, Path(scratch, "logs"))
        time_jar(skep, logs, Path(scratch))
        time_plug_in(skep, logs, Path(scratch))
