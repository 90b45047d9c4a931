"""YARN and HDFS in one process, on loopback. Containers are processes of their own."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

from cluster_cases import CHEAP_JVM, HERE
from harness import SKEP
from installs import maven_jars
from loopback import free_port
from spark_cluster import process_group

LOOPBACK_ONLY = Path(SKEP).resolve().parents[1] / "lib/libloopback_only.so"
JAVA_OPTIONS = f"{CHEAP_JVM} -Xverify:none --add-opens=java.base/java.lang=ALL-UNNAMED"
LOGGING = """
log4j.rootLogger=INFO,err
log4j.appender.err=org.apache.log4j.ConsoleAppender
log4j.appender.err.target=System.err
log4j.appender.err.layout=org.apache.log4j.TTCCLayout
"""


def address():
    return f"localhost:{free_port()}"


def write_site(path, properties):
    entry = "<property><name>{}</name><value>{}</value></property>"
    entries = "".join(entry.format(*pair) for pair in properties.items())
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"<configuration>{entries}</configuration>")


def write_sites(conf, jars):
    write_site(conf / "core-site.xml", {"fs.defaultFS": f"hdfs://{address()}"})
    (conf / "log4j.properties").write_text(LOGGING)
    write_site(conf / "hdfs-site.xml", {"dfs.replication": 1})
    services = ["", ".scheduler", ".resource-tracker", ".admin", ".webapp"]
    write_site(
        conf / "yarn-site.xml",
        {f"yarn.resourcemanager{service}.address": address() for service in services}
        | {
            "yarn.minicluster.fixed.ports": "true",
            "yarn.minicluster.yarn.nodemanager.resource.memory-mb": 65536,
            "yarn.nodemanager.hostname": "localhost",
            "yarn.nodemanager.resource.cpu-vcores": 4,
            "yarn.nodemanager.aux-services": "mapreduce_shuffle",
            "yarn.nodemanager.aux-services.mapreduce_shuffle.class": (
                "org.apache.hadoop.mapred.ShuffleHandler"
            ),
            "mapreduce.shuffle.port": 0,
            "yarn.nodemanager.env-whitelist": "JAVA_HOME,PATH,LD_PRELOAD",
            "yarn.nodemanager.disk-health-checker.enable": "false",
            "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
            "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 100,
            "yarn.client.application-client-protocol.poll-interval-ms": 20,
        },
    )
    queue = "yarn.scheduler.capacity"
    write_site(
        conf / "capacity-scheduler.xml",
        {
            f"{queue}.root.queues": "default",
            f"{queue}.root.default.capacity": 100,
            f"{queue}.maximum-am-resource-percent": 0.5,
            f"{queue}.node-locality-delay": 0,
        },
    )
    write_site(
        conf / "mapred-site.xml",
        {
            "mapreduce.application.classpath": f"{conf},{jars}/*",
            "mapreduce.jobhistory.address": address(),
            "mapreduce.job.ubertask.enable": "true",
            "mapreduce.map.java.opts": JAVA_OPTIONS,
            "yarn.app.mapreduce.am.command-opts": JAVA_OPTIONS,
            "yarn.app.mapreduce.am.resource.mb": 2048,
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 100,
        },
    )


@contextlib.contextmanager
def yarn_cluster(folder):
    """Yields the environment variables of a client."""
    jars = maven_jars(HERE / "pom.xml")
    conf = folder / "conf"
    write_sites(conf, jars)
    java = Path(shutil.which("java")).resolve()
    environment = os.environ | {"JAVA_HOME": str(java.parents[1]), "LD_PRELOAD": str(LOOPBACK_ONLY)}
    assert LOOPBACK_ONLY.exists(), "build the target loopback_only"
    command = [java, *JAVA_OPTIONS.split(), f"-Djava.io.tmpdir={folder}"]
    command += ["-cp", f"{conf}:{jars}/*", HERE / "MiniYarn.java", folder / "hdfs"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    log = folder / "yarn.log"
    with process_group(command, log, cwd=folder, env=environment, **pipes) as process:
        if process.stdout.readline() != b"ready\n":
            raise RuntimeError(log.read_text()[-6000:])
        yield {"HADOOP_CONF_DIR": str(conf), "HADOOP_CLASSPATH": f"{jars}/*"}
