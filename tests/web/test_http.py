"""The web UI's calls and guards, without a browser."""

import csv
import http.client
import io
import json
import re
import ssl
import tempfile
import time
import unittest
from urllib.parse import urlencode

from server import Server

NUMBERS = "(SELECT posexplode(split(space({} - 1), ' ')) AS (n, blank)) numbers"
ENDLESS = "SELECT max(hash(a.n, b.n)) FROM many a, many b"


class Page:
    """Makes the calls that the page makes, with one browser's cookie."""

    def __init__(self, server, tls=None):
        self.port, self.tls = server.web_port, tls
        self.cookie = ""
        self.session = None

    def request(self, method, path, body=None, **headers):
        if self.tls:
            connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        defaults = {"Cookie": self.cookie, "Content-Type": "application/json"}
        connection.request(method, path, body, defaults | headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def answer(self, response, status):
        assert response.status == status, (response.status, response.text)
        return json.loads(response.text)

    def get(self, call, status=200, **query):
        return self.answer(self.request("GET", f"/api/{call}?{urlencode(query)}"), status)

    def post(self, call, status=200, **body):
        return self.answer(self.request("POST", f"/api/{call}", json.dumps(body)), status)

    def sign_in(self, user, password):
        body = json.dumps({"user": user, "password": password})
        response = self.request("POST", "/api/sign-in", body)
        self.answer(response, 200)
        self.cookie, *self.cookie_flags = response.headers["Set-Cookie"].split("; ")
        return self

    def start(self, text):
        self.session = self.session or self.post("sessions", database="default")["id"]
        return self.post("run", session=self.session, text=text)["id"]

    def finish(self, id):
        while (result := self.get("result", id=id))["state"] in ("queued", "running"):
            pass
        rows = self.get("result/rows", id=id) if "columns" in result else {}
        return result | rows | {"id": id}

    def attempt(self, text):
        return self.finish(self.start(text))

    def run(self, text):
        result = self.attempt(text)
        assert result["state"] == "finished", result
        return result

    def download(self, result):
        return self.request("GET", f"/api/result/csv?id={result['id']}")


class WebTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        home = cls.enterClassContext(tempfile.TemporaryDirectory())
        settings = {"skep.web.max.result.size": "1MB"}
        cls.server = cls.enterClassContext(
            Server(home, "--web-host", "Skep.test", settings=settings)
        )
        cls.server.add_user("ann", "ann's password")
        cls.admin = Page(cls.server).sign_in("admin", cls.server.password)
        cls.ann = Page(cls.server).sign_in("ann", "ann's password")
        cls.admin.run(f"CREATE TABLE many AS SELECT n FROM {NUMBERS.format(300_000)}")

    def test_the_page_has_a_strict_policy_and_its_own_assets(self):
        stranger = Page(self.server)
        page, again = (stranger.request("GET", "/") for _ in range(2))
        policy = page.headers["Content-Security-Policy"]
        for rule in ("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"):
            self.assertIn(rule, policy)
        self.assertNotIn("unsafe", policy)
        nonce = re.search("'nonce-(.*?)'", policy)[1]
        self.assertIn(nonce, page.text)
        self.assertNotIn(nonce, again.text)
        names = re.findall('(?:src|href)="(.*?)"', page.text)
        self.assertEqual(sorted(names), ["app.css", "app.js", "icon.svg"])
        for name in names:
            asset = stranger.request("GET", f"/{name}")
            self.assertEqual(asset.headers["X-Content-Type-Options"], "nosniff")
            cached = stranger.request("GET", f"/{name}", If_None_Match=asset.headers["ETag"])
            self.assertEqual((asset.status, cached.status, cached.text), (200, 304, ""))
        self.assertEqual(stranger.request("GET", "/../users").status, 404)

    def test_calls_need_a_sign_in(self):
        page = Page(self.server)
        self.assertIsNone(page.get("me"))
        for call in ("databases", "table", "queries", "result", "result/csv"):
            page.get(call, status=401)
        page.post("sessions", status=401, database="default")
        wrong = page.post("sign-in", status=401, user="admin", password="wrong")
        self.assertEqual(page.post("sign-in", status=401, user="nobody", password="wrong"), wrong)

        page.sign_in("admin", self.server.password)
        self.assertEqual(page.cookie_flags, ["Path=/", "HttpOnly", "SameSite=Strict"])
        self.assertEqual(page.request("GET", "/api/me").headers["Cache-Control"], "no-store")
        page.post("sign-out")
        page.get("databases", status=401)

    def test_a_removed_user_is_signed_out(self):
        self.server.add_user("bob", "bob's password")
        bob = Page(self.server).sign_in("bob", "bob's password")
        self.server.run("user", "remove", "bob")
        bob.get("databases", status=401)

    def test_host(self):
        for host in ("localhost", "LOCALHOST:80", "skep.test:443", "[::1]:1", "[::1]", "127.0.0.1"):
            self.assertEqual(self.admin.request("GET", "/", Host=host).status, 200, host)
        for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test:1", "[x]", ""):
            for path in ("/", "/metrics", "/api/databases"):
                self.assertEqual(self.admin.request("GET", path, Host=host).status, 403, host)

    def test_origin(self):
        def status(**headers):
            return self.admin.request("POST", "/api/split", '{"script": ""}', **headers).status

        self.assertEqual(status(Origin=f"http://127.0.0.1:{self.server.web_port}"), 200)
        self.assertEqual(status(Origin="https://skep.test", Host="skep.test"), 200)
        for origin in ("http://other.test", "http://127.0.0.1:1", "http://127.0.0.1", "null"):
            self.assertEqual(status(Origin=origin), 403, origin)
        self.assertEqual(status(Content_Type="text/plain"), 415)
        for site in ("cross-site", "same-site"):
            response = self.admin.request("GET", "/api/databases", Sec_Fetch_Site=site)
            self.assertEqual(response.status, 403)
        self.admin.get("run", status=404, text="SELECT 1")

    def test_bad_bodies(self):
        deep = '{"script": ' + "[" * 1_000_000
        for body in ("", "[]", "{", '{"script": 1}', "{}", b'{"script": "\xff"}', deep):
            self.assertEqual(self.admin.request("POST", "/api/split", body).status, 400, body[:20])
        self.admin.post("sign-in", status=413, user="admin", password="x" * 10_000)
        large = self.admin.request("POST", "/api/split", json.dumps({"script": " " * (5 << 20)}))
        self.assertEqual(large.status, 413)
        self.admin.get("partitions", status=400, database="default", table="many", offset="-1")

    def test_health_and_metrics_name_nothing(self):
        stranger = Page(self.server)
        self.assertEqual(stranger.request("GET", "/healthz", Host="probe.test").text, "ok\n")
        text = stranger.request("GET", "/metrics").text
        metric = r"# HELP (\w+) .+\n# TYPE \1 (?:counter|gauge)\n\1 [-+.e\d]+\n"
        self.assertRegex(text, f"^(?:{metric})+$")
        self.assertRegex(text, r"(?m)^skep_sessions [1-9]")
        self.assertNotRegex(text, r"\b(admin|ann|many)\b")

    def test_values_keep_their_text(self):
        decimal = "-12345678901234567890123456789.123456780"
        result = self.admin.run(
            f"SELECT -9223372036854775807, CAST('{decimal}' AS DECIMAL(38, 9)), -1e-9, 0.1F, NULL,"
            " '', CAST(unhex('41FF00') AS STRING), unhex('00FF'), map('a', array(1)), true"
        )
        numbers = ["-9223372036854775807", decimal, "-1.0E-9", "0.1"]
        others = [None, "", "A\ufffd\0", "0x00ff", '{"a":[1]}', "true"]
        self.assertEqual(result["rows"], [numbers + others])
        line = ",".join(numbers) + ',,"",A\ufffd\0,0x00ff,"{""a"":[1]}",true'
        self.assertEqual(self.admin.download(result).text.split("\r\n")[1:], [line, ""])

    def test_formulas_are_neutralised(self):
        formulas = ["=1+1", "+A1", "-1+1", "@SUM(1)", " =1", "\t=1", "\r=1", "＝1", "-", "-inf"]
        plain = ["-1.5", "+31", "-2e10", "a=b", 'say "a",\nb', "'"]
        values = ", ".join(f"CAST(unhex('{v.encode().hex()}') AS STRING)" for v in formulas + plain)
        result = self.admin.run(f"SELECT explode(array({values})) AS `=name`")
        cells = [cell for (cell,) in csv.reader(io.StringIO(self.admin.download(result).text))]
        self.assertEqual(cells, ["'" + text for text in ["=name", *formulas]] + plain)

    def test_a_download_comes_from_the_kept_rows(self):
        result = self.admin.run("SELECT n, rand() FROM many WHERE n < 30000")
        self.assertEqual((len(result["rows"]), result["rowCount"]), (10_000, 30_000))
        self.assertEqual(result["plan"][-1]["name"], "Scan")
        self.admin.run("SET x=1")
        rows = list(csv.reader(io.StringIO(self.admin.download(result).text)))[1:]
        self.assertEqual((len(rows), rows[:10_000]), (30_000, result["rows"]))

    def test_only_a_query_runs_again_for_a_download(self):
        result = self.admin.run("SELECT n, 'some text' AS t FROM many ORDER BY n")
        self.assertFalse(result["complete"])
        self.admin.run("SELECT 1")
        lines = ["n,t", *(f"{n},some text" for n in range(300_000)), ""]
        self.assertTrue(self.admin.download(result).text == "\r\n".join(lines))

        write = self.admin.run("FROM many INSERT OVERWRITE TABLE many SELECT n")
        self.assertEqual(self.admin.download(write).status, 409)
        self.assertIn("session has changed", self.admin.download(result).text)

    def test_errors_have_their_place(self):
        statements = self.admin.post("split", script="SELECT '🐝;é'; -- ;\nSELECT 2")
        self.assertEqual([statement["from"] for statement in statements], [0, 20])
        self.assertEqual(self.admin.attempt("SELECT '🐝é', nothing")["error"]["position"], 14)
        late = self.admin.attempt("SELECT n, assert_true(n < 50000) FROM many")
        self.assertEqual(late["state"], "failed")
        self.assertEqual(self.admin.download(late).status, 409)

    def test_grants_apply(self):
        self.admin.run("CREATE TABLE private AS SELECT 1 AS a")
        name = {"database": "default", "table": "private"}
        self.assertNotIn("private", str(self.ann.get("tables", database="default")))
        self.ann.get("table", status=400, **name)
        self.ann.get("partitions", status=400, offset=0, limit=1, **name)
        self.ann.post("sample", status=400, **name)
        self.assertEqual(self.ann.attempt("SELECT * FROM private")["state"], "failed")

        self.admin.run("GRANT SELECT ON TABLE private TO USER ann")
        self.assertIn("private", str(self.ann.get("tables", database="default")))
        self.assertEqual(self.ann.finish(self.ann.post("sample", **name)["id"])["rows"], [["1"]])
        self.assertEqual(self.ann.run("SELECT current_user()")["rows"], [["ann"]])

    def test_only_admins_reach_other_users_queries(self):
        own = self.ann.run("SELECT 'by ann'")["id"]
        other = self.admin.start(ENDLESS)
        self.assertEqual({query["user"] for query in self.ann.get("queries")["queries"]}, {"ann"})
        for call in ("query", "result", "result/rows", "result/csv"):
            self.ann.get(call, status=404, id=other)
        for call in ("query/cancel", "result/cancel"):
            self.ann.post(call, status=404, id=other)
        self.ann.post("run", status=410, session=self.admin.session, text="SELECT 1")

        self.assertEqual(self.admin.get("query", id=own)["text"], "SELECT 'by ann'")
        self.assertEqual(self.admin.get("queries", state="active")["queries"][0]["id"], other)
        self.admin.post("query/cancel", id=other)
        self.assertEqual(self.admin.finish(other)["state"], "cancelled")

        self.admin.run("GRANT admin TO USER ann")
        self.assertEqual(self.ann.get("query", id=other)["user"], "admin")
        self.admin.run("REVOKE admin FROM USER ann")
        self.ann.get("query", status=404, id=other)

    def test_secrets_do_not_show(self):
        ids = [
            self.admin.attempt(text)["id"]
            for text in (
                "SET fs.s3a.secret.key=swordfish",
                "CREATE TABLE keyed (a INT) TBLPROPERTIES ('jdbc.password'='swordfish')",
                "CREATE TABLE keyed (a INT) TBLPROPERTIES ('jdbc.password'='swordfish') oops",
            )
        ]
        table = self.admin.get("table", database="default", table="keyed")
        self.assertEqual(table["properties"]["jdbc.password"], "***")
        shown = [self.admin.get("queries"), *(self.admin.get("query", id=id) for id in ids)]
        self.assertNotIn("swordfish", str(shown) + self.server.log())
        self.assertEqual(self.admin.get("queries", filter="swordfish")["total"], 0)

    def test_partitions_come_in_pages_and_their_values_stay_text(self):
        self.admin.run("CREATE TABLE parts (a INT) PARTITIONED BY (p STRING)")
        self.admin.run("INSERT INTO parts SELECT n, lpad(n, 3, '0') FROM many WHERE n < 30")
        odd = "' OR '${system:user.name}"
        hexed = f"CAST(unhex('{odd.encode().hex()}') AS STRING)"
        self.admin.run(f"INSERT INTO parts SELECT 30, {hexed} UNION ALL SELECT 31, NULL")
        name = {"database": "default", "table": "parts"}
        page = self.admin.get("partitions", filter="p=01", offset=8, limit=5, **name)
        self.assertEqual(page["total"], 10)
        self.assertEqual([part["name"] for part in page["partitions"]], ["p=018", "p=019"])
        for value, row in ((odd, ["30", odd]), ("__HIVE_DEFAULT_PARTITION__", ["31"])):
            sample = self.admin.finish(self.admin.post("sample", partition=[value], **name)["id"])
            self.assertEqual([cells[: len(row)] for cells in sample["rows"]], [row])

    def test_sessions_end_with_their_sign_in(self):
        page = Page(self.server)
        before = self.server.metrics()["skep_sessions"]
        page.sign_in("admin", self.server.password).run("SELECT 1")
        for _ in range(24):
            page.post("sessions", database="default")
        page.post("run", status=410, session=page.session, text="SELECT 1")
        page.post("sign-out")
        deadline = time.monotonic() + 60
        while self.server.metrics()["skep_sessions"] > before and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertLessEqual(self.server.metrics()["skep_sessions"], before)


class OtherServersTest(unittest.TestCase):
    def test_tls(self):
        with tempfile.TemporaryDirectory() as home, Server(home, tls=True) as server:
            page = Page(server, ssl.create_default_context(cafile=server.certificate))
            page.sign_in("admin", server.password)
            self.assertTrue(page.cookie.startswith("__Host-"))
            self.assertIn("Secure", page.cookie_flags)
            self.assertEqual(page.run("SELECT 1")["rows"], [["1"]])
            plain = f"http://127.0.0.1:{server.web_port}"
            self.assertEqual(page.request("GET", "/api/me", Origin=plain).status, 403)

    def test_without_passwords_the_guards_hold_and_a_drain_shows(self):
        with tempfile.TemporaryDirectory() as home, Server(home, auth=False) as server:
            page = Page(server)
            self.assertEqual(page.request("GET", "/api/me", Host="other.test").status, 403)
            self.assertEqual(page.request("GET", "/api/me", Origin="http://other.test").status, 403)
            page.run(f"CREATE TABLE many AS SELECT n FROM {NUMBERS.format(300_000)}")
            running = page.start(ENDLESS)
            server.process.terminate()
            while (health := page.request("GET", "/healthz")).status == 200:
                time.sleep(0.02)
            self.assertEqual((health.status, health.text), (503, "draining\n"))
            page.post("result/cancel", id=running)
            self.assertEqual(server.process.wait(60), 0)


if __name__ == "__main__":
    unittest.main()
