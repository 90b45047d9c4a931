"""Many clients at once on every service of one server. It is also the load for TSan."""

import http.client
import json
import os
import random
import unittest
from concurrent.futures import ThreadPoolExecutor

import thrift_client as thrift
from harness import SkepTest
from thrift_client import Connection

from server import Server

SEED = int(os.environ.get("SKEP_SEED", "1"))
ROUNDS = int(os.environ.get("SKEP_ROUNDS", "4"))
ROWS = 6000
FORMATS = ("TEXTFILE", "ORC", "PARQUET", "AVRO")
NUMBERS = f"(SELECT pos n FROM (SELECT posexplode(split(space({ROWS - 1}), ' '))) s) numbers"
ENDLESS = "SELECT max(hash(a.n, b.n, c.n, d.n)) FROM {0} a, {0} b, {0} c, {0} d"
ANSWERS = {
    "SELECT count(DISTINCT s), sum(n) FROM {0}": [(100, sum(range(ROWS)))],
    "SELECT p, size(collect_set(s)) FROM {0} GROUP BY p ORDER BY p": [(p, 25) for p in range(4)],
    "SELECT count(*) FROM {0} a JOIN {0} b ON a.n = b.n WHERE b.s RLIKE '^s1.$'": [(ROWS // 10,)],
    "SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY s ORDER BY n) r FROM {0}) t": [(60,)],
    "SELECT max(from_unixtime(n, 'HH:mm')) FROM {0} WHERE n IN (SELECT p * 60 FROM {0})": [
        ("00:03",)
    ],
}


def some_table(chance):
    return f"t_{chance.choice(FORMATS)}"


class Crowd(SkepTest):
    def connect(self):
        return Connection(self.server.port).open()

    def web(self, path, **body):
        connection = http.client.HTTPConnection(self.server.host, self.server.web_port)
        request = ("POST", path, json.dumps(body)) if body else ("GET", path)
        connection.request(*request, headers={"Content-Type": "application/json"})
        response = connection.getresponse()
        text = response.read()
        connection.close()
        self.assertEqual(response.status, 200, text)
        return json.loads(text)

    def read(self, chance):
        with self.connect() as client:
            for query, rows in chance.sample(list(ANSWERS.items()), 3):
                self.assertEqual(client.rows(query.format(some_table(chance))), rows)

    def write_and_drop(self, chance):
        name = f"own_{chance.getrandbits(64)}"
        with self.connect() as client:
            client.execute(
                f"CREATE TABLE {name} PARTITIONED BY (p) STORED AS {chance.choice(FORMATS)} "
                f"AS SELECT n, s, p FROM {some_table(chance)}"
            )
            self.assertEqual(client.rows(f"SELECT count(s) FROM {name}"), [(ROWS,)])
            client.execute(f"DROP TABLE {name}")
            client.execute("UPDATE counter SET n = n + 1")

    def cancel(self, chance):
        with self.connect() as client, Connection(self.server.port) as other:
            operation = client.execute(ENDLESS.format(some_table(chance)), wait=False)
            for _ in range(chance.randrange(20)):
                client.fetch(operation, log=True)
            other.call("CancelOperation", {1: operation})
            self.assertEqual(client.wait(operation), thrift.CANCELLED)
            self.assertEqual(client.rows("SELECT 1"), [(1,)])

    def vanish(self, chance):
        table = some_table(chance)
        with self.connect() as client:
            wide = client.execute(f"SELECT a.n, md5(b.s) FROM {table} a, {table} b", wait=False)
            if chance.random() < 0.5:
                self.assertEqual(len(client.fetch(wide, 1)), 1)
        with self.connect() as client:
            client.execute(ENDLESS.format(table), wait=False)

    def browse(self, chance):
        for query in self.web("/api/queries")["queries"][:5]:
            self.assertEqual(self.web(f"/api/query?id={query['id']}")["id"], query["id"])
        session = self.web("/api/sessions", database="default")["id"]
        text = f"SELECT count(s) FROM {some_table(chance)}"
        run = self.web("/api/run", session=session, text=text)["id"]
        while self.web(f"/api/result?id={run}")["state"] in ("queued", "running"):
            self.assertGreater(self.server.metrics()["skep_sessions"], 0)
        self.assertEqual(self.web(f"/api/result/rows?id={run}")["rows"], [[str(ROWS)]])
        self.web("/api/sessions/close", session=session)

    def use_the_metastore(self, chance):
        name = f"remote_{chance.getrandbits(64)}"
        statements = f"""CREATE TABLE {name} (a INT) PARTITIONED BY (p INT);
            ALTER TABLE {name} ADD PARTITION (p = 1); SHOW PARTITIONS {name}; DROP TABLE {name};
            SHOW PARTITIONS {some_table(chance)}"""
        uri = f"hive.metastore.uris=thrift://{self.server.host}:{self.server.metastore_port}"
        rows = self.rows(statements, "--hiveconf", uri)
        self.assertEqual(rows, ["p=1", "p=0", "p=1", "p=2", "p=3"])

    def test_everyone_gets_their_own_answers(self):
        settings = {"skep.threads": 4, "skep.server.max.running": 4}
        self.server = self.enterContext(
            Server(self.folder / "served", "--metastore-port", 0, auth=False, settings=settings)
        )
        owner = self.enterContext(self.connect())
        for name in FORMATS:
            owner.execute(
                f"CREATE TABLE t_{name} PARTITIONED BY (p) STORED AS {name} "
                f"AS SELECT n, concat('s', n % 100) s, n % 4 p FROM {NUMBERS}"
            )
        owner.execute("CREATE TRANSACTIONAL TABLE counter STORED AS ORC AS SELECT 0 n")

        visits = [self.read, self.read, self.write_and_drop, self.cancel, self.vanish]
        visits = [*visits, self.browse, self.use_the_metastore] * ROUNDS
        chance = random.Random(SEED)
        chance.shuffle(visits)
        with ThreadPoolExecutor(12) as pool:
            futures = [pool.submit(visit, random.Random(chance.random())) for visit in visits]
        for future in futures:
            future.result()
        self.assertEqual(owner.rows("SELECT n FROM counter"), [(ROUNDS,)])


if __name__ == "__main__":
    unittest.main()
