"""Hive's jars, and classes compiled against them."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from installs import maven_jars

HERE = Path(__file__).resolve().parent


@cache
def hive_jars(version):
    """A folder for HIVE_AUX_JARS_PATH."""
    return maven_jars(HERE / f"hive-{version}.xml")


def build_jar(jar, sources, class_path):
    with tempfile.TemporaryDirectory() as classes:
        options = ["-nowarn", "-proc:none", "-cp", f"{class_path}/*", "-d", classes]
        subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", *options, *sources], check=True)
        subprocess.run(["jar", "cf", jar, "-C", classes, "."], check=True)
