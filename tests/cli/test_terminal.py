"""The interactive prompt, through a pseudo-terminal."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
import unittest

from harness import SKEP, SkepTest
from test_scripts import ENDLESS

UP, CTRL_C, CTRL_D = "\x1b[A", "\x03", "\x04"
LOCAL_FLAGS = 3  # Their place in what tcgetattr returns.


class Terminal(SkepTest):
    def start(self, *arguments, wait=True):
        self.terminal, child = os.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("4H", 40, 200, 0, 0))
        self.process = subprocess.Popen(
            [SKEP, *arguments],
            stdin=child,
            stdout=child,
            stderr=child,
            env=self.env | {"TERM": "xterm", "LC_ALL": "C"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
        )
        os.close(child)
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)
        self.unread = b""
        if wait:
            self.prompt()

    def expect(self, pattern):
        """Reads up to the end of the first match, and returns all that was read."""
        while not (match := re.search(pattern.encode(), self.unread)):
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], self.unread)
            self.unread += os.read(self.terminal, 65536)
        text, self.unread = self.unread[: match.end()], self.unread[match.end() :]
        return text.decode().replace("\r\n", "\n")

    def prompt(self):
        text = self.expect(r"\x1b\[\?2004h[^>]*> ")
        # The editor shows its prompt before it enters raw mode, and a Ctrl-D in between is lost.
        deadline = time.monotonic() + 60
        while termios.tcgetattr(self.terminal)[LOCAL_FLAGS] & termios.ICANON:
            self.assertLess(time.monotonic(), deadline, "The terminal never entered raw mode")
            time.sleep(0.001)
        return text

    def press(self, keys):
        os.write(self.terminal, keys.encode())

    def enter(self, keys):
        self.press(keys + "\r")
        return self.prompt()


class TerminalTest(Terminal):
    def test_lines_errors_and_tables(self):
        self.start()
        self.assertTrue(self.enter("SELECT '日本' AS name,").endswith("    > "))
        table = "+------+----+\n| name |  n |\n+------+----+\n| 日本 | 42 |\n+------+----+\n"
        self.assertIn(table, self.enter("42 AS n;"))
        self.assertIn("FAILED: line 1, column 1", self.enter("SELEC 1;"))
        self.assertTrue(
            self.enter("SET hive.cli.print.current.db=true;").endswith("hive (default)> ")
        )
        self.press(CTRL_D)
        self.assertEqual(self.process.wait(60), 0)

    def test_history_is_kept_and_recalled_whole(self):
        self.write(".hivehistory", "SELECT 40\n+ 1;\n")
        self.start()
        self.assertIn("|  43 |", self.enter(UP + UP + "\x05+2"))
        self.enter("SET fs.s3a.secret.key=hidden;")
        self.press("quit;\r")
        self.assertEqual(self.process.wait(60), 0)
        history = (self.folder / ".hivehistory").read_text()
        self.assertEqual(history, "SELECT 40\n+ 1;\nSELECT 40+2\n+ 1;\nquit;\n")

    def test_completion(self):
        self.rows("CREATE TABLE orders (quantity INT, quality INT); CREATE DATABASE archive")
        self.start()
        self.assertIn("| quantity |", self.enter("sele\t o.quan FROM ord\t o;\x01\x1bf\x1bf\t"))
        self.enter("SELECT 1 FROM orders")
        self.press("WHERE qua\t")
        self.expect(r"quality +quantity")
        self.press(CTRL_C)
        self.prompt()
        self.assertIn("hive.cli.errors.ignore=false", self.enter("SET hive.cli.err\t;"))
        self.enter("USE arc\t;")
        self.assertIn("| archive |", self.enter("SELECT current_datab\t);"))

    def test_pasted_tabs_and_line_ends_are_text(self):
        self.start()
        self.assertIn("|   3 |", self.enter("\x1b[200~SELECT\tlength(\r'a\tb');\r\x1b[201~"))

    def test_ctrl_c_cancels_only_the_statement(self):
        self.start()
        self.enter("SET kept=yes;")
        self.enter("SELECT 'abandoned")
        self.press(CTRL_C)
        self.assertTrue(self.prompt().endswith("hive> "))
        self.press(ENDLESS.replace("\n", " ") + "; SET kept=no;\r")
        self.expect(r"Running +\d+\.\d s")
        self.press(CTRL_C)
        self.assertIn("FAILED: cancelled", self.prompt())
        self.assertIn("kept=yes", self.enter("SET kept;"))


if __name__ == "__main__":
    unittest.main()
