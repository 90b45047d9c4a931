#!/usr/bin/env python3
"""Runs conformance cases through the stage planner and `skep task`, with every shuffle forced.

It fails unless 98% of those that pass in process still pass. The others may differ rightly, as when
a script or SORT BY sees only the rows of its own task.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

GROUPS = ["query", "join", "window"]
LEAST_SHARE = 0.98
SETTINGS = {"skep.cluster": "processes", "skep.cluster.force": "true"}
PASSING = Path(__file__).parents[1] / "conformance/passing.txt"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="the conformance suite's `run` script")
    parser.add_argument("--bin", required=True, help="the skep program")
    args, others = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        properties = "".join(f'<property name="{k}" value="{v}"/>' for k, v in SETTINGS.items())
        Path(folder, "hive-site.xml").write_text(f"<configuration>{properties}</configuration>")
        report = Path(folder, "results.json")
        command = [sys.executable, args.run, "--bin", args.bin, "--json", str(report), *others]
        command += [f"--group={group}" for group in GROUPS]
        subprocess.run(command, env=os.environ | {"HIVE_CONF_DIR": folder}, check=False)
        results = json.loads(report.read_text())
    passing = set(PASSING.read_text().splitlines())
    counted = [result for result in results if result["name"] in passing]
    failed = [result["name"] for result in counted if not result["passed"]]
    share = 1 - len(failed) / len(counted)
    print(f"{share:.1%} of the {len(counted)} cases that pass in process pass in stages")
    if failed:
        print("These do not:", *failed)
    return 0 if share >= LEAST_SHARE else 1


if __name__ == "__main__":
    sys.exit(main())
