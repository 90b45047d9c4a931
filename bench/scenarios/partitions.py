"""Tables of 100,000 partitions: a query of one, and the metastore's calls against Hive's own."""

import importlib
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from apache_metastore import hive_metastore
from data import Data
from harness import ROOT
from installs import python_packages
from measure import median_seconds
from report import print_table

from server import Server

PARTITIONS = 100_000
FEW = 10
BATCH = 1_000
QUERIES = 200  # In one session, so that starting the program hides nothing.
WANTED = 7
MOST_SECONDS = 30  # For filling a table. Hive is then timed on a smaller one, which favours it.
# Derby overflows its stack on the statements that Hive makes for more rows at once.
HIVE_SETTINGS = {"metastore.direct.sql.batch.size": 100}

# A table's keys, and the values of its nth partition. The last key alone tells them apart.
Layout = tuple[dict[str, str], Callable[[int], list[str]]]
LAYOUTS: dict[str, Layout] = {
    "STRING key": ({"k": "string"}, lambda n: [f"v{n}"]),
    "INT key": ({"k": "int"}, lambda n: [str(n)]),
    "DATE key": ({"k": "date"}, lambda n: [str(date(1900, 1, 1) + timedelta(n))]),
    "Second key": ({"site": "string", "k": "int"}, lambda n: [f"s{n % 100}", str(n)]),
}
FILTERS = {
    "one partition, by both keys": f'site = "s{WANTED}" and k = {WANTED}',
    "one partition, by the second key": f"k = {WANTED}",
    "100 partitions, by a range": "k >= 100 and k < 200",
}


class Client:
    """The Python code that Thrift generates from Hive's own IDL, with its C codec."""

    def __init__(self, calls: Any) -> None:
        self.calls = calls
        self.types = importlib.import_module("hive_metastore.ttypes")

    def fill(self, name: str, layout: Layout, count: int) -> tuple[int, float]:
        """Makes the table. Gives how many partitions it got, and the milliseconds for each."""
        hive, (keys, values_of) = self.types, layout
        storage = hive.StorageDescriptor(
            cols=[hive.FieldSchema(f"c{i}", "int") for i in range(5)],
            inputFormat="org.apache.hadoop.mapred.TextInputFormat",
            outputFormat="org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
            serdeInfo=hive.SerDeInfo(
                None, "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", {}
            ),
            parameters={},
        )
        table = hive.Table(name, "default", sd=storage, tableType="EXTERNAL_TABLE")
        table.partitionKeys = [hive.FieldSchema(*key) for key in keys.items()]
        table.parameters = {"EXTERNAL": "TRUE"}
        self.calls.create_table(table)
        partitions = [
            hive.Partition(values_of(n), "default", name, sd=storage, parameters={})
            for n in range(count)
        ]
        start = time.perf_counter()
        added = 0
        while added < count and time.perf_counter() - start < MOST_SECONDS:
            added += self.calls.add_partitions(partitions[added : added + BATCH])
        return added, 1000 * (time.perf_counter() - start) / added

    def matching(self, name: str, text: str) -> list[list[str]]:
        found = self.calls.get_partitions_by_filter("default", name, text, -1)
        return sorted(partition.values for partition in found)


@contextmanager
def connect(port: int) -> Iterator[Client]:
    transports = importlib.import_module("thrift.transport.TTransport")
    socket = importlib.import_module("thrift.transport.TSocket").TSocket("127.0.0.1", port)
    protocols = importlib.import_module("thrift.protocol.TBinaryProtocol")
    service = importlib.import_module("hive_metastore.ThriftHiveMetastore")
    transport = transports.TBufferedTransport(socket, 1 << 16)
    transport.open()
    try:
        yield Client(service.Client(protocols.TBinaryProtocolAccelerated(transport)))
    finally:
        transport.close()


def time_query(server: Any, client: Client, name: str, layout: Layout) -> float:
    values = layout[1](WANTED)
    folder = client.calls.get_partition("default", name, values).sd.location.removeprefix("file:")
    (Path(folder) / "data").write_text("42\n")
    literal = values[-1] if layout[0]["k"] == "int" else f"'{values[-1]}'"
    script = f"SELECT c0 FROM {name} WHERE k = {literal};" * QUERIES
    took, rows = median_seconds(partial(server.run, "-S", "-e", script), 3)
    if rows != "42\n" * QUERIES:
        raise RuntimeError(f"{name} gave wrong rows")
    return 1000 * took / QUERIES


def time_filters(client: Client, name: str) -> list[tuple[float, list[list[str]]]]:
    return [median_seconds(partial(client.matching, name, text), 9) for text in FILTERS.values()]


def run(skep: Path, data: Data) -> None:
    sys.path.append(str(python_packages(ROOT / "tests/integration/metastore/requirements.txt")))
    with tempfile.TemporaryDirectory(dir=data.folder) as scratch:
        rows = []
        with (
            Server(Path(scratch) / "home", "--metastore-port", 0, skep=skep) as server,
            connect(server.metastore_port) as client,
        ):
            for number, (title, layout) in enumerate(LAYOUTS.items()):
                client.fill(f"few{number}", layout, FEW)
                added, adding = client.fill(name := f"many{number}", layout, PARTITIONS)
                if added < PARTITIONS:
                    raise RuntimeError(f"Skep added only {added} partitions in {MOST_SECONDS} s")
                few = time_query(server, client, f"few{number}", layout)
                many = time_query(server, client, name, layout)
                rows.append([title, f"{few:.2f} ms", f"{many:.2f} ms", f"{many / few:.2f}"])
            ours = time_filters(client, name)
        print_table(["A query of one partition", f"Of {FEW}", f"Of {PARTITIONS:,}", "Ratio"], rows)

        with (
            hive_metastore(Path(scratch) / "hive", settings=HIVE_SETTINGS, durable=True) as hive,
            connect(hive.port) as client,
        ):
            their_count, their_adding = client.fill(name, layout, PARTITIONS)
            theirs = time_filters(client, name)

    times = [f"{adding:.3f} ms", f"{their_adding:.3f} ms", f"{their_adding / adding:.1f}"]
    rows = [[f"`add_partitions`, {BATCH:,} a call: for each partition", *times]]
    for title, (took, found), (peer, expected) in zip(FILTERS, ours, theirs, strict=True):
        if found != expected or not found:
            raise RuntimeError(f"The metastores differ on {title}")
        times = [f"{1000 * took:.2f} ms", f"{1000 * peer:.2f} ms", f"{peer / took:.1f}"]
        rows.append([f"`get_partitions_by_filter`: {title}", *times])
    sizes = [f"Skep, {PARTITIONS:,} partitions", f"Hive 4 on Derby, {their_count:,}"]
    print_table(["Metastore call", *sizes, "Ratio"], rows)
