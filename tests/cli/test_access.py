"""Users, passwords and privileges, through a server."""

import stat
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import SkepTest

from server import Server

SECRET = "s3cr3t-of-the-server"


class UserCommandTest(SkepTest):
    def test_add_change_and_remove(self):
        for name in ("bob", "ann"):
            self.skep("user", "add", name, stdin="the same password\n")
        self.assertEqual(self.skep("user", "list").stdout, "ann\nbob\n")
        file = self.folder / "home/users"
        self.assertEqual(stat.S_IMODE(file.stat().st_mode), 0o600)
        ann, bob = (line.split(":", 1)[1] for line in file.read_text().splitlines())
        self.assertNotEqual(ann, bob)
        self.assertNotIn("same password", ann)
        for arguments, stdin, words in [
            (("add", "ann"), "long enough\n", "already exists"),
            (("add", "eve"), "short\n", "from 8 to"),
            (("add", "eve"), "", "standard input"),
            (("add", "a:b\nadmin"), "long enough\n", "not a user name"),
            (("password", "eve"), "long enough\n", "no user"),
            (("remove", "eve"), "", "no user"),
            (("remove", "admin"), "", "cannot be removed"),
        ]:
            self.assertIn(words, self.skep("user", *arguments, stdin=stdin, status=1).stderr)
        self.skep("user", "remove", "bob")
        self.assertEqual(self.skep("user", "list").stdout, "ann\n")


class ServerAccessTest(SkepTest):
    def setUp(self):
        super().setUp()
        settings = {"fs.s3a.secret.key": SECRET, "my.url": f"https://me:{SECRET}@localhost/x"}
        self.server = self.enterContext(
            Server(self.folder / "home", "--no-web", settings=settings, env={"MY_TOKEN": SECRET})
        )
        self.server.add_user("ann", "ann's password")
        self.admin = self.login("admin", self.server.password)
        self.ann = self.login("ann", "ann's password")

    def login(self, user, password):
        file = self.write(f"{user}-{len(password)}", password)
        return ("-u", self.server.url, "-n", user, "-w", file)

    def refused(self, login):
        self.assertEqual(self.skep(*login, "-e", "SELECT 1", status=1).stdout, "")

    def test_passwords(self):
        first = self.folder / "home/admin-password"
        self.assertEqual(stat.S_IMODE(first.stat().st_mode), 0o600)
        self.assertEqual(self.rows("SELECT current_user()", *self.ann), ["ann"])
        wrong = [self.login("ann", "x" * n) for n in (8, 9)] + [self.login("eve", "ann's password")]
        with ThreadPoolExecutor() as pool:
            list(pool.map(self.refused, wrong))

        # A password that the server remembers ends when another process changes it.
        self.server.run("user", "password", "ann", stdin="a new password, longer\n")
        self.refused(self.ann)
        renewed = self.login("ann", "a new password, longer")
        self.assertEqual(self.rows("SELECT 1", *renewed), ["1"])
        self.server.run("user", "remove", "ann")
        self.refused(renewed)
        self.server.run("user", "password", "admin", stdin="chosen by the owner\n")
        self.assertFalse(first.exists())
        self.refused(self.admin)

    def test_grants_from_the_local_shell_and_from_admin(self):
        self.rows("CREATE TABLE pay AS SELECT 1 a")
        self.assertNotIn("pay'", self.error("SELECT * FROM pai", *self.ann))
        self.rows("CREATE ROLE r; GRANT SELECT ON pay TO ROLE r")
        self.rows("GRANT r TO USER ann", *self.admin)
        self.assertEqual(self.rows("SELECT * FROM pay", *self.ann), ["1"])
        (grant,) = self.rows("SHOW GRANT", *self.ann)
        self.assertRegex(grant, r"^default\tpay\t\t\tr\tROLE\tSELECT\tfalse\t\d{13}\t")
        (member,) = self.rows("SHOW PRINCIPALS r", *self.admin)
        self.assertRegex(member, r"^ann\tUSER\tfalse\tadmin\tUSER\t\d{13}$")
        for login in (self.ann, self.admin):
            self.assertIn("cannot act", self.error("SET SESSION AUTHORIZATION DEFAULT", *login))

    def test_settings_at_connect_time(self):
        marker = self.folder / "ran"
        hook = f"--hiveconf=skep.hooks.pre=touch {marker}"
        self.assertIn("admin role", self.skep(*self.ann, hook, "-e", "SELECT 1", status=1).stderr)
        self.assertFalse(marker.exists())
        self.assertEqual(self.rows("SELECT ${hiveconf:a.b}", *self.ann, "--hiveconf=a.b=2"), ["2"])
        self.rows("SELECT 1", *self.admin, hook)
        self.assertTrue(marker.exists())

    def test_secrets_are_hidden_even_from_admin(self):
        shown = self.rows(
            "SET -v; SET my.url; SET fs.s3a.secret.key; SET env:MY_TOKEN", *self.admin
        )
        self.assertIn("my.url=https://me:***@localhost/x", shown)
        for name in ("hiveconf:fs.s3a.secret.key", "hiveconf:my.url", "env:MY_TOKEN"):
            shown.append(self.error(f"SELECT '${{{name}}}'", *self.admin))
            self.assertIn("is a secret", shown[-1])
        own = self.rows("SET -v", *self.ann)
        self.assertFalse([line for line in own if line.startswith(("env:", "system:", "fs."))])
        self.rows(f"SET x.password={SECRET}", *self.ann)
        self.assertNotIn(SECRET, "".join([*shown, *own, self.server.log()]))


if __name__ == "__main__":
    unittest.main()
