"""What more tasks do to the largest task and to the driver, on TPC-H SF3. Tasks run in turn."""

import re
from pathlib import Path

from data import Data
from engines import Run, Skep
from report import print_table

TASKS = [2, 8, 32]
QUERIES = {
    "join": """
        SELECT max(comments), sum(total) FROM (
          SELECT o_orderkey, max(o_comment) comments, sum(l_extendedprice) total
          FROM lineitem JOIN orders ON l_orderkey = o_orderkey GROUP BY o_orderkey) each_order""",
    "window": """
        SELECT sum(length(l_comment)) FROM (
          SELECT l_comment, rank() OVER (PARTITION BY l_partkey ORDER BY l_extendedprice) place
          FROM lineitem) ranked WHERE place <= 2""",
    "sort": "SELECT o_comment FROM orders ORDER BY o_comment",
}
SETTINGS = (
    "skep.cluster=processes",
    "skep.cluster.min.bytes=0",
    "skep.cluster.broadcast.bytes=8MB",  # Both tables count as large.
    "skep.cluster.task.memory=4GB",  # A limit would hide what a task takes.
)
STAGE = re.compile(r"at most ([\d.]+) MB of input and ([\d.]+) MB of memory")


def largest(profile: Run) -> tuple[float, float]:
    """The megabytes of input and of memory that no task of any stage passed."""
    inputs, memories = zip(*STAGE.findall(str(profile.rows)), strict=True)
    return max(map(float, inputs)), max(map(float, memories))


def run(skep: Path, data: Data) -> None:
    tables = data.tables(["sf3/lineitem", "sf3/orders"], "orc")
    with Skep(skep, tables, (*SETTINGS, "skep.cluster.force=true")) as cluster:
        _, idle = largest(cluster.run("EXPLAIN ANALYZE SELECT explode(array(rand()))"))
    print(f"\nA task with no input takes {idle:.0f} MB.")
    rows = []
    for name, query in QUERIES.items():
        with Skep(skep, tables) as local:
            expected = local.run(query).rows
        for tasks in TASKS:
            with Skep(skep, tables, (*SETTINGS, f"skep.cluster.tasks={tasks}")) as cluster:
                # In a session, the peak is the driver's own and not its children's.
                profile = cluster.run_in_session(f"EXPLAIN ANALYZE {query}")
                if cluster.run(query).rows != expected:
                    raise RuntimeError(f"{name} gives other rows in {tasks} tasks")
            read, memory = largest(profile)
            sizes = [f"{mb:.0f} MB" for mb in (memory, memory - idle, profile.peak_bytes / 2**20)]
            rows.append([name, tasks, f"{read:.1f} MB", *sizes])
    header = ["Tasks a stage", "Largest input", "Largest memory", "Above no input", "Driver"]
    print_table(["Query", *header], rows)
