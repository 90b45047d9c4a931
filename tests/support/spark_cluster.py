"""A Spark standalone cluster on loopback: a master and two workers of one core each."""

import contextlib
import os
import signal
import subprocess
import time

from loopback import LOOPBACK, free_port

# Spark speculates only on another host than the first attempt's.
WORKER_HOSTS = ["127.0.0.2", "127.0.0.3"]


def spark_environment(home, host=LOOPBACK):
    return {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": host, "SPARK_LOCAL_HOSTNAME": host}


@contextlib.contextmanager
def process_group(command, log, **options):
    """Runs a server, and in the end kills it with its children."""
    with (
        open(log, "w") as output,
        subprocess.Popen(
            command, stderr=output, start_new_session=True, **{"stdout": output} | options
        ) as process,
    ):
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def spark_cluster(home, folder):
    """Yields the master's URL. Logs and work folders go in `folder`."""
    port = free_port()
    url = f"spark://{LOOPBACK}:{port}"
    with contextlib.ExitStack() as stack:

        def start(kind, host, *arguments):
            command = [home / "bin/spark-class", f"org.apache.spark.deploy.{kind}", "--host", host]
            environment = os.environ | spark_environment(home, host)
            environment["SPARK_LOCAL_DIRS"] = str(folder)
            environment["SPARK_DAEMON_JAVA_OPTS"] = (
                "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dspark.master.rest.enabled=false"
            )
            log = folder / f"{host}.log"
            command += ["--webui-port", "0", *arguments]
            return stack.enter_context(process_group(command, log, env=environment)), log

        def await_text(process, log, text):
            deadline = time.monotonic() + 180
            while text not in log.read_text():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(log.read_text())
                time.sleep(0.1)

        await_text(*start("master.Master", LOOPBACK, "--port", str(port)), "Starting Spark")
        size = ["--cores", "1", "--memory", "8g"]
        workers = [
            start("worker.Worker", host, *size, "--work-dir", folder / f"work-{host}", url)
            for host in WORKER_HOSTS
        ]
        for worker in workers:
            await_text(*worker, "Successfully registered")
        yield url
