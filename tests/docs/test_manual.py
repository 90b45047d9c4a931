"""The manual's examples run, and its links lead somewhere.

Each page starts from setup.hql, in a copy of files/. A code block's language says what is done:

    sql       Run. If it needs a service or a jar, `skep check` must pass it.
    sh        Run if it has only `skep` commands, and they need no service.
    console   The command after `$ ` must print the other lines.

Summaries of syntax are `text`.
"""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import ROOT, SKEP, SkepTest

HERE = Path(__file__).parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
NEEDS_MORE = re.compile(r"\w://|\.jar\b|skep\.cluster=(?!processes)|skep serve")


def has_only_skep_commands(script):
    unquoted = re.sub(r'"[^"]*"|\\\n', "", script)
    return all(line.split()[0] == "skep" for line in unquoted.splitlines() if line.strip())


def is_runnable(language, text):
    if language == "sh":
        return has_only_skep_commands(text) and not NEEDS_MORE.search(text)
    return language in {"sql", "console"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class ManualTest(SkepTest):
    def shell(self, script):
        return subprocess.run(
            ["bash", "-ec", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=self.folder,
            env=self.env | {"PATH": f"{Path(SKEP).parent}{os.pathsep}{self.env['PATH']}"},
            timeout=170,
            check=False,
        )

    def run_example(self, language, text):
        self.assertNotRegex(text, r"""[\s='"]/\w""", "An example must stay in its folder")
        if language == "console":
            command, _, output = text.removeprefix("$ ").partition("\n")
            self.assertEqual(self.shell(command).stdout, output)
        elif language == "sh":
            done = self.shell(text)
            self.assertEqual(done.returncode, 0, done.stdout)
        elif NEEDS_MORE.search(text):
            self.skep("check", self.write("example.hql", text))
        elif "\n-->" in text:
            self.skep("test", self.write("example.test", text))
        else:
            self.assertNotIn("FAILED", self.skep("-f", self.write("example.hql", text)).stderr)

    def test_examples_run(self):
        count = 0
        for page in PAGES:
            examples = [block for block in BLOCK.findall(page.read_text()) if is_runnable(*block)]
            if not examples:
                continue
            self.setUp()
            shutil.copytree(HERE / "files", self.folder, dirs_exist_ok=True)
            shutil.copytree(ROOT / "examples", self.folder / "examples")
            self.write("libzodiac.so", "")  # `skep check` wants it there, and does not load it.
            self.skep("-f", HERE / "setup.hql")
            for language, text in examples:
                count += 1
                with self.subTest(page=page.name, example=text.partition("\n")[0]):
                    self.run_example(language, text)
        self.assertGreater(count, 15)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
            for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=link):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


if __name__ == "__main__":
    unittest.main()
