"""Installs file servers into $SKEP_CACHE, and runs them on loopback."""

import contextlib
import http.client
import json
import subprocess
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from installs import conda_prefix
from loopback import LOOPBACK, free_port, serving

HERE = Path(__file__).resolve().parent
ACCESS_KEY, SECRET_KEY = "test-access", "test-secret"


def request(port, method, path, body=None, headers=None):
    with contextlib.closing(http.client.HTTPConnection(LOOPBACK, port, timeout=60)) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response, response.read()


@contextlib.contextmanager
def seaweedfs(bucket):
    """Yields the port of an S3 server that holds one empty bucket."""
    weed = conda_prefix(HERE / "seaweedfs.yml") / "bin/weed"
    services = [f"{s}.port{g}" for s in ("master", "volume", "filer", "s3") for g in ("", ".grpc")]
    ports = {service: free_port() for service in services}
    credentials = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
    identity = {"name": "tests", "credentials": credentials, "actions": ["Admin"]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [weed, "server", f"-dir={folder}", f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}"]
        command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.telemetry=false"]
        command += ["-master.peers=none", "-master.volumeSizeLimitMB=256", "-volume.max=32"]
        command += ["-volume.minFreeSpace=100MiB"]
        command += [f"-{service}.localSocket={folder}/{service}" for service in ("filer", "s3")]
        command += [f"-{service}={port}" for service, port in ports.items()]

        def is_ready(port):
            """The parts start one by one, and the master learns of the volume server last."""
            with contextlib.suppress(OSError):
                request(port, "GET", "/status")
                room = request(ports["master.port"], "GET", f"/dir/assign?collection={bucket}")[0]
                if room.status < 300:
                    return (
                        request(ports["filer.port"], "POST", f"/buckets/{bucket}/")[0].status < 300
                    )
            return False

        with serving(command, ports["s3.port"], folder / "log", is_ready, cwd=folder):
            yield ports["s3.port"]


@contextlib.contextmanager
def unreliable_proxy(port):
    """Passes requests on to `port`, but spoils every third: alternately with a 503, and by
    hanging up halfway through the answer. No request is spoiled more than twice. Its `requests`
    are the methods and headers seen."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def raw_body(self):
            if self.headers["Transfer-Encoding"] != "chunked":
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            pieces, size = [], None
            while size != 0:
                line = self.rfile.readline()
                size = int(line, 16)
                pieces += [line, self.rfile.read(size + 2)]
            return b"".join(pieces)

        def answer(self):
            body = self.raw_body()
            with lock:
                server.requests.append((self.command, self.headers))
                same = (self.command, self.path, self.headers["Range"])
                tries[same] += 1
                fault = len(server.requests) % 6 if tries[same] <= 2 else None
            if fault == 3:
                self.send_error(503)
                return
            response, content = request(port, self.command, self.path, body, dict(self.headers))
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                if name != "Transfer-Encoding":
                    self.send_header(name, value)
            if response.chunked:
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.close_connection = fault == 0 and self.command == "GET"
            self.wfile.write(content[: len(content) // 2] if self.close_connection else content)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer

        def log_message(self, *_):
            pass

    lock, tries = threading.Lock(), Counter()
    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def hdfs(jars):
    """Yields the NameNode's port."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = ["java", "-XX:TieredStopAtLevel=1", f"-Djava.io.tmpdir={folder}"]
        command += ["-cp", f"{jars}/*", HERE / "MiniCluster.java", folder / "data"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with (
            open(folder / "log", "w") as log,
            subprocess.Popen(command, cwd=folder, stderr=log, **pipes) as process,
        ):  # It ends when its input is closed.
            port = process.stdout.readline().strip()
            if not port.isdigit():
                raise RuntimeError((folder / "log").read_text())
            yield int(port)
