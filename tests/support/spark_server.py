"""Spark's Thrift server, on loopback."""

import os
from contextlib import contextmanager

from installs import spark_home
from loopback import LOOPBACK, free_port, serving


@contextmanager
def spark_thrift_server(folder, memory="1g"):
    """Yields its JDBC URL. It keeps its metastore, warehouse and log in `folder`."""
    port, home = free_port(), spark_home()
    settings = {
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.host": LOOPBACK,
        "spark.driver.memory": memory,
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.sql.session.timeZone": "UTC",
    }
    command = [str(home / "bin/spark-submit"), "--master", f"local[{os.cpu_count()}]"]
    command += [f"--conf={name}={value}" for name, value in settings.items()]
    command += ["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"]
    command += ["spark-internal", "--hiveconf", f"hive.server2.thrift.bind.host={LOOPBACK}"]
    command += ["--hiveconf", f"hive.server2.thrift.port={port}"]
    env = os.environ | {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": LOOPBACK}
    with serving(command, port, folder / "spark.log", cwd=folder, env=env):
        yield f"jdbc:hive2://{LOOPBACK}:{port}/default"
