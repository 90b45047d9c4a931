"""Starts `skep serve` on free loopback ports.

with Server(folder / "home", "--metastore-port", 0, auth=False) as server:
    connect(server.host, server.port)
"""

import os
import re
import signal
import subprocess
import urllib.request
from pathlib import Path

from harness import SKEP, USERS_OWN


def make_certificate(folder):
    """A self-signed certificate for localhost and 127.0.0.1, and its key."""
    certificate, key = Path(folder) / "certificate.pem", Path(folder) / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    return certificate, key


class Server:
    """Running once it is made. `port`, `http_port`, `web_port` and `metastore_port` are its
    ports, `url` its JDBC URL, `password` the admin's, and `certificate` what to trust with TLS."""

    host = "127.0.0.1"

    def __init__(self, home, *arguments, auth=True, tls=False, settings=None, env=None, skep=SKEP):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.skep = str(skep)
        self.env = (
            {k: v for k, v in os.environ.items() if not k.startswith(USERS_OWN)}
            | {"TZ": "UTC", "AWS_EC2_METADATA_DISABLED": "true"}
            | (env or {})
            | {"SKEP_HOME": str(self.home)}
        )
        given = [str(argument) for argument in arguments]
        for flag in ("--port", "--http-port", "--web-port"):
            if flag not in given:
                given += [flag, "0"]
        if not auth:
            given += ["--auth", "none"]
        self.certificate = None
        if tls:
            self.certificate, key = make_certificate(self.home)
            given += ["--tls-cert", str(self.certificate), "--tls-key", str(key)]
        for name, value in (settings or {}).items():
            given += ["--hiveconf", f"{name}={value}"]

        self.log_file = self.home / "serve.log"
        with self.log_file.open("wb") as log:
            self.process = subprocess.Popen(
                [self.skep, "serve", *given],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                env=self.env,
                text=True,
            )
        self.message = ""
        with self.process.stdout as lines:
            while not self.message.endswith("Ready.\n"):
                if not (line := lines.readline()):
                    self.process.wait()
                    raise RuntimeError(f"skep serve did not start: {self.log()}")
                self.message += line

        self.urls = dict(re.findall(r"^  (\w[\w ]*?) +(\w[\w:]+://\S+)$", self.message, re.M))
        self.url = self.urls["HiveServer2"]
        self.port = self.port_of("HiveServer2")
        self.http_port = self.port_of("HiveServer2 HTTP")
        self.web_port = self.port_of("Web UI")
        self.metastore_port = self.port_of("Metastore")
        found = re.search(r"^The password of the user admin is in (.*)$", self.message, re.M)
        self.password = Path(found[1]).read_text().strip() if found else None

    def port_of(self, name):
        return int(re.search(r"//.*?:(\d+)", self.urls[name])[1]) if name in self.urls else None

    def log(self):
        return self.log_file.read_text(errors="replace")

    def run(self, *arguments, stdin=""):
        """The output of another skep process on the same home."""
        command = [self.skep, *map(str, arguments)]
        return subprocess.check_output(command, input=stdin, env=self.env, text=True)

    def add_user(self, name, password):
        self.run("user", "add", name, stdin=password + "\n")

    def metrics(self):
        """By name. For a server with neither TLS nor authentication."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.host}:{self.web_port}/metrics") as page:
            lines = page.read().decode().splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines if line and not line.startswith("#"))
        return {name: float(value) for name, value in pairs}

    def stop(self):
        """Cancels what runs, and fails unless the server ends cleanly."""
        try:
            for number, seconds in ((signal.SIGTERM, 3), (signal.SIGINT, 30)):
                self.process.send_signal(number)
                try:
                    self.process.wait(seconds)
                except subprocess.TimeoutExpired:
                    continue
        finally:
            self.process.kill()
        if (status := self.process.wait()) != 0:
            raise RuntimeError(f"skep serve ended with status {status}: {self.log()[-3000:]}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
