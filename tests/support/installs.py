"""Installs what the integration tests need into $SKEP_CACHE."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness import ROOT


def install_once(kind, specification, install):
    """The folder that `install(folder)` fills, once for each content of a specification file."""
    digest = hashlib.sha256(Path(specification).read_bytes()).hexdigest()[:12]
    folder = Path(os.environ["SKEP_CACHE"]) / f"{kind}-{digest}"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            (folder / ".complete").touch()
    return folder


def conda_prefix(environment_file):
    script = 'root=$1 environment_file=$2; source "$1/scripts/environment.sh"; echo "$CONDA_PREFIX"'
    command = ["bash", "-euc", script, "bash", ROOT, environment_file]
    return Path(subprocess.check_output(command, text=True).strip())


def use_java():
    """Puts a JDK and Maven on this process's PATH."""
    variables = [ROOT / "scripts/with-java", "env", "-0"]
    for entry in subprocess.check_output(variables, text=True).split("\0"):
        name, _, value = entry.partition("=")
        if name in ("PATH", "JAVA_HOME"):
            os.environ[name] = value


def maven_jars(pom):
    """The folder of a pom.xml's jars. Calls use_java."""
    use_java()
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
    command = [ROOT / "scripts/maven", "-q", "-f", pom, goal]
    return install_once(
        "jars",
        pom,
        lambda jars: subprocess.run([*command, f"-DoutputDirectory={jars}"], check=True),
    )


def python_packages(requirements):
    """The folder of a requirements file's packages, with their programs in its `bin`."""
    command = [sys.executable, "-m", "pip", "install", "-q", "--no-compile", "-r", requirements]
    return install_once(
        "python", requirements, lambda to: subprocess.run([*command, "--target", to], check=True)
    )


def spark_home():
    """A Spark installation, with Beeline and Hive 2.3 in its `jars`. Calls use_java."""
    use_java()
    return python_packages(Path(__file__).with_name("spark.txt")) / "pyspark"
