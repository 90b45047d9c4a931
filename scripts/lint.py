"""Check the format of the tree and run its linters."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ["SKEP_CACHE"]) / "tidy"
PROJECT_INCLUDE = re.compile(r'(?m)^#\s*include "([^"]+)"')


def run(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def project_files() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def interpreter(path: Path) -> str:
    """'python', 'bash' or '', by the file's suffix or its first line."""
    if path.suffix:
        return {".py": "python", ".sh": "bash"}.get(path.suffix, "")
    match = re.match(rb"#!.*(python|bash)", path.read_bytes())
    return match[1].decode() if match else ""


@cache
def direct_includes(path: Path) -> list[Path]:
    folders = (path.parent, ROOT / "src", ROOT / "tests")
    names = PROJECT_INCLUDE.findall(path.read_text())
    return [folder / name for name in names for folder in folders if (folder / name).is_file()]


def fingerprint(source: Path) -> str:
    """Changes with anything that could change clang-tidy's verdict on a source file."""
    inputs = [source]
    for path in inputs:
        inputs += [header for header in direct_includes(path) if header not in inputs]
    inputs += [ROOT / ".clang-tidy", ROOT / "environment.yml"]
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in inputs)).hexdigest()


def tidy(source: Path, build: Path) -> bool:
    stamp = PASSED / fingerprint(source)
    if stamp.exists():
        return True
    command = ["clang-tidy", "--quiet", "-p", str(build), str(source)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def tidy_all(sources: list[Path], build: Path) -> bool:
    entries = json.loads((build / "compile_commands.json").read_text())
    words = (word for entry in entries for word in shlex.split(entry["command"]))
    precompiled = {os.path.relpath(build / word, build) for word in words if word.endswith(".pch")}
    if not run("ninja", "--quiet", "-C", build, "generated", *precompiled):
        return False
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(int(os.environ.get("SKEP_JOBS", os.cpu_count() or 1))) as pool:
        return all(list(pool.map(lambda source: tidy(source, build), sources)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a configured build folder")
    parser.add_argument("--fix", action="store_true", help="format the files first")
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders (default: all)")
    args = parser.parse_args()

    chosen = [path.resolve() for path in args.paths] or [ROOT]
    files = [path for path in project_files() if any(map(path.is_relative_to, chosen))]
    cpp = [path for path in files if path.suffix in (".cpp", ".h")]
    python = [path for path in files if interpreter(path) == "python"]
    typed = [path for path in python if not path.is_relative_to(ROOT / "tests")]
    shell = [path for path in files if interpreter(path) == "bash"]

    results: list[bool] = []
    if cpp:
        results.append(run("clang-format", *(["-i"] if args.fix else ["-n", "-Werror"]), *cpp))
    if python:
        results.append(run("ruff", "format", "--quiet", *([] if args.fix else ["--diff"]), *python))
        results.append(run("ruff", "check", "--quiet", *(["--fix"] if args.fix else []), *python))
    if typed:
        flags = ["--strict", "--ignore-missing-imports", "--scripts-are-modules"]
        results.append(run("mypy", *flags, *typed))
    if shell:
        results.append(run("shellcheck", "--external-sources", *shell))
    if any(path.suffix == ".java" for path in files):
        results.append(run("scripts/maven", "--file", "scripts/checkstyle.xml", "checkstyle:check"))
    if web := [path for path in files if path.suffix in (".js", ".css", ".html")]:
        results.append(run("biome", "check", *(["--write"] if args.fix else []), *web))
    if cpp:
        results.append(tidy_all([path for path in cpp if path.suffix == ".cpp"], args.build))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
