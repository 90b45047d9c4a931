"""The commands that are told of each statement."""

import json
import sys
import unittest

from harness import SkepTest

RECORDER = """
import json, sys
event = json.load(sys.stdin)
print("chatter" * 100000)
with open("events", "a") as log:
    print(json.dumps(event), file=log)
if event["hook"] == "pre" and event["operation"] == "DROPTABLE":
    sys.exit("tables stay")
"""


def named(entities):
    return {e.get("table") or e.get("path") or e["database"]: e.get("partitions") for e in entities}


class HookTest(SkepTest):
    def setUp(self):
        super().setUp()
        self.rows("""
            CREATE TABLE src (a INT) PARTITIONED BY (d STRING);
            INSERT INTO src VALUES (1, 'x'), (2, 'y');
            CREATE TABLE dst LIKE src;
            CREATE VIEW v AS SELECT * FROM src WHERE d = 'y'""")
        command = f"{sys.executable} -S {self.write('hook.py', RECORDER)}"
        self.hooks = [f"--hiveconf=skep.hooks.{when}={command}" for when in ("pre", "post")]

    def events(self):
        return [json.loads(line) for line in (self.folder / "events").read_text().splitlines()]

    def test_inputs_and_outputs_with_partitions(self):
        statement = "INSERT INTO dst SELECT * FROM v"
        self.assertEqual(self.rows(statement, *self.hooks), [])
        pre, post = self.events()
        self.assertEqual((pre["hook"], pre["operation"]), ("pre", "QUERY"))
        self.assertEqual((pre["statement"], pre["id"]), (statement, post["id"]))
        self.assertEqual(named(pre["inputs"]), {"v": [], "src": ["d=y"]})
        self.assertEqual(pre["inputs"][1]["view"], "default.v")
        self.assertEqual(named(pre["outputs"]), {"dst": []})
        self.assertEqual(named(post["outputs"]), {"dst": ["d=y"]})
        self.assertEqual(post["outcome"], "success")

    def test_touch_and_other_ddl(self):
        self.rows(
            """ALTER TABLE src TOUCH PARTITION (d = 'x');
            ALTER TABLE src DROP PARTITION (d > 'x');
            INSERT OVERWRITE LOCAL DIRECTORY 'out' SELECT 1""",
            *self.hooks,
        )
        self.assertEqual(
            [(e["operation"], named(e["outputs"])) for e in self.events()[1::2]],
            [
                ("ALTERTABLE_TOUCH", {"src": ["d=x"]}),
                ("ALTERTABLE_DROPPARTS", {"src": ["d=y"]}),
                ("QUERY", {f"file:{self.folder}/out": None}),
            ],
        )

    def test_a_failing_pre_hook_stops_the_statement(self):
        self.assertIn("tables stay", self.error("DROP TABLE dst", *self.hooks))
        self.assertIn("dst", self.rows("SHOW TABLES"))
        self.assertEqual(self.events()[1]["outcome"], "failure")
        self.assertIn("Cannot start", self.error("SET skep.hooks.pre=./none; DROP TABLE dst"))
        slow = "SET skep.hooks.pre=sleep 60; SET skep.hooks.timeout=50ms; DROP TABLE dst"
        self.assertIn("longer than skep.hooks.timeout", self.error(slow))
        self.assertIn("dst", self.rows("SHOW TABLES"))

    def test_a_failing_post_hook_only_warns(self):
        done = self.skep("-e", "SET skep.hooks.post=false; SELECT count(*) FROM src")
        self.assertEqual(done.stdout, "2\n")
        self.assertIn("post-hook failed", done.stderr)

    def test_failures_in_rows_and_denials_are_told(self):
        self.error("SELECT assert_true(a = 1) FROM src", *self.hooks)
        self.assertEqual(self.events()[-1]["outcome"], "failure")
        self.error("SET SESSION AUTHORIZATION ann; DROP TABLE src", *self.hooks)
        last = self.events()[-1]
        self.assertEqual((last["hook"], last["user"]), ("post", "ann"))
        self.assertIn("permission denied", last["error"])

    def test_secrets_stay_out(self):
        self.rows(
            """SELECT '${db_password}', aes_encrypt('a', 'keykeykeykeykey1');
            ALTER TABLE dst SET TBLPROPERTIES ('api.token' = 'abc123')""",
            "--hivevar=db_password=correct-horse",
            *self.hooks,
        )
        self.assertEqual(len(self.events()), 4)
        self.assertNotRegex(json.dumps(self.events()), "correct-horse|keykey|abc123")


if __name__ == "__main__":
    unittest.main()
