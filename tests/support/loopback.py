"""Runs other people's servers on loopback for the length of a test."""

import atexit
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

LOOPBACK = "127.0.0.1"
START_SECONDS = 240


def free_port():
    """A port that this process keeps bound, but does not listen on, until it ends.

    So Linux hands it to no other program, and yet a server with SO_REUSEADDR may listen there.
    """
    held = socket.socket()
    atexit.register(held.close)
    held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    held.bind((LOOPBACK, 0))
    return held.getsockname()[1]


def accepts(port):
    with suppress(OSError), socket.create_connection((LOOPBACK, port)):
        return True
    return False


@contextmanager
def serving(command, port, log, is_ready=accepts, stop=subprocess.Popen.kill, **options):
    """Yields the process once `is_ready(port)`. Its output goes to the file `log`."""
    with (
        log.open("a") as output,
        subprocess.Popen(command, stdout=output, stderr=output, **options) as process,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_ready(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-4000:]}")
                time.sleep(0.1)
            yield process
        finally:
            stop(process)
