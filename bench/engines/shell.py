"""Engines that are command-line programs."""

import multiprocessing
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from engines.base import Engine, EngineError, Run, split_rows

END = "end of rows"


class Shell(Engine):
    """Its session is a program that reads statements from its input, and prints rows."""

    command: list[str]
    session_setup: tuple[str, ...] = ("SELECT 1",)
    print_end = f"SELECT '{END}';"

    def __init__(self) -> None:
        super().__init__()
        self.environment = os.environ | {"SKEP_HOME": str(self.scratch), "TZ": "UTC"}
        self.log = self.scratch / "session.log"
        self.session: subprocess.Popen[str] | None = None

    def start_session(self) -> subprocess.Popen[str]:
        with self.log.open("w") as log:
            session = subprocess.Popen(
                self.command,
                cwd=self.scratch,
                env=self.environment,
                text=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        return self.enter_context(session)

    def run_in_session(self, sql: str) -> Run:
        if not self.session:
            self.session = self.start_session()
            for statement in self.session_setup:
                self.run_in_session(statement)
        session, lines = self.session, []
        assert session.stdin and session.stdout
        start = time.perf_counter()
        print(sql.rstrip("; \n") + f";\n{self.print_end}", file=session.stdin, flush=True)
        while (line := session.stdout.readline()) != f"{END}\n":
            if not line:
                self.session = None
                raise EngineError(f"the session ended: {self.log.read_text()[-4000:]}")
            lines.append(line)
        seconds = time.perf_counter() - start
        status = Path(f"/proc/{session.pid}/status").read_text()
        return Run(seconds, split_rows(lines), int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) << 10)

    def run_process(self, *arguments: str) -> Run:
        """Times a new process from its start to its exit."""
        command = [*self.command, *arguments]
        return launcher().submit(time_process, command, self.scratch, self.environment).result()


@cache
def launcher() -> ProcessPoolExecutor:
    """A small process to start programs from: a child's peak memory starts at its parent's."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"))


def time_process(command: list[str], folder: Path, environment: dict[str, str]) -> Run:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=errors, cwd=folder, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        out.seek(0)
        errors.seek(0)
        if status != 0:
            raise EngineError(f"status {os.waitstatus_to_exitcode(status)}: {errors.read()}")
        return Run(seconds, split_rows(out), usage.ru_maxrss * 1024)
