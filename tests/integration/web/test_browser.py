"""The web UI in Chromium. If $SKEP_SCREENSHOTS names a folder, pictures of it are saved there."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from installs import python_packages

from server import Server

HERE = Path(__file__).parent
sys.path.insert(0, str(python_packages(HERE / "requirements.txt")))
from playwright.sync_api import expect, sync_playwright  # noqa: E402

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
REPORT = """\
-- Where does raw honey sell?
SELECT c.city, sum(o.jars * p.price) AS revenue, count(*) AS orders
FROM orders o
JOIN customers c ON c.id = o.customer_id
JOIN products p ON p.id = o.product_id
WHERE o.day >= DATE '2025-03-10' AND array_contains(p.tags, 'raw')
GROUP BY c.city
ORDER BY revenue DESC;"""
ENDLESS = "SELECT max(hash(a.n, b.n, c.n)) FROM {0} a, {0} b, {0} c".format("staging.numbers")
PATIENCE_MS = 90_000


def chromium():
    if not shutil.which("chromium"):
        apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "apt-get", "-qq"]
        subprocess.run([*apt, "update"], check=True)
        packages = ["chromium", "fonts-inter", "fonts-dejavu-core"]
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", *packages], check=True)
    return shutil.which("chromium")


class BrowserTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        home = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.server = cls.enterClassContext(Server(home))
        cls.server.run("-S", "-f", HERE / "shop.hql")
        cls.url = f"http://127.0.0.1:{cls.server.web_port}/"
        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = playwright.chromium.launch(executable_path=chromium(), args=FLAGS)
        cls.addClassCleanup(cls.browser.close)
        expect.set_options(timeout=PATIENCE_MS)

    def setUp(self):
        context = self.browser.new_context(viewport={"width": 1280, "height": 720})
        self.addCleanup(context.close)
        context.set_default_timeout(PATIENCE_MS)
        self.page = page = context.new_page()
        self.faults = []
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self.note_console)
        page.on("request", self.note_request)
        page.goto(self.url)
        self.sign_in("admin", self.server.password)
        self.editor = page.get_by_role("textbox", name="HiveQL editor")
        self.status = page.get_by_role("status")
        # A list that is about to be replaced ignores clicks and keys.
        self.suggestions = page.locator(
            ".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)"
        )
        page.get_by_label("Database", exact=True).select_option("shop")
        expect(page.locator("[data-key='shop.orders']")).to_be_visible()

    def tearDown(self):
        self.assertEqual(self.faults, [])

    def note_console(self, message):
        """Breaches of the Content-Security-Policy show here."""
        if message.type == "error" and not re.search(r"status of 4\d\d", message.text):
            self.faults.append(message.text)

    def note_request(self, request):
        if not request.url.startswith(self.url):
            self.faults.append(request.url)

    def sign_in(self, user, password):
        self.page.get_by_label("User").fill(user)
        self.page.get_by_label("Password").fill(password)
        self.page.keyboard.press("Enter")

    def picture(self, name):
        if folder := os.environ.get("SKEP_SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{name}.png")

    def write(self, text):
        self.editor.press("Control+a")
        self.page.keyboard.press("Backspace")
        self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Escape")

    def start_script(self, text):
        self.write(text)
        self.editor.press("Control+Enter")

    def run_script(self, text, status):
        self.start_script(text)
        expect(self.button("Run")).to_be_visible()  # Until then the status may be an earlier one.
        expect(self.status).to_contain_text(status)

    def open_tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def expect_cells(self, *texts):
        expect(self.page.get_by_role("gridcell")).to_have_text(list(texts))

    def test_a_report_has_rows_a_chart_and_a_plan(self):
        page = self.page
        self.picture("empty")
        page.locator("[data-key='default']").click()
        for table in ("customers", "orders"):
            page.locator(f"[data-key='shop.{table}'] .twisty").click()
        self.run_script(REPORT, "7 rows in")
        expect(self.editor.locator(".sql-keyword").first).to_have_text("SELECT")
        expect(self.editor.locator(".sql-function").first).to_have_text("sum")
        expect(page.get_by_role("gridcell").first).to_have_text("Hobart")
        self.picture("rows")
        page.get_by_role("columnheader", name="revenue").click()
        expect(page.get_by_role("gridcell").first).to_have_text("Lisbon")

        self.open_tab("Plan")
        expect(page.locator(".operator", has_text="Hash join")).to_have_count(2)
        scan = page.locator(".operator", has_text="shop.customers")
        expect(scan).to_contain_text(re.compile(r"[\d,]+ rows.*\d m?s"))
        self.picture("web")

        self.open_tab("Chart")
        expect(page.locator(".plot rect")).to_have_count(7)
        page.locator(".legend").get_by_role("button", name="orders").click()
        expect(page.locator(".plot rect")).to_have_count(14)
        page.locator(".plot svg").hover(position={"x": 100, "y": 100})
        expect(page.locator(".tip")).to_contain_text("Hobart")
        self.picture("bars")

        self.button("Switch between light and dark").click()
        expect(page.locator("body")).to_have_css("background-color", "rgb(23, 24, 27)")
        self.run_script("SELECT day, jars FROM daily_sales", "30 rows in")
        expect(page.locator(".plot polyline")).to_have_count(1)
        self.picture("dark")

        page.set_viewport_size({"width": 390, "height": 720})
        self.open_tab("Rows")
        expect(page.locator("html")).to_have_js_property("scrollWidth", 390)
        self.picture("narrow")
        self.button("Tables").click()
        expect(page.get_by_role("tree")).to_be_visible()

    def test_completion(self):
        for before, typed, after, wanted in [
            ("SELECT * FROM ", "cust", "", "customers"),
            ("SELECT * FROM staging", ".", "", ".numbers"),
            ("SELECT c", ".ci", " FROM orders o, customers c", ".city"),
            ("SELECT ", "regexp_ex", "", "regexp_extract"),
            ("SELECT 1 ", "INTERS", "", "INTERSECT"),
            ("SELECT ", "ja", " FROM shop.orders", "jars"),
        ]:
            self.write(before + after)
            for _ in after:
                self.page.keyboard.press("ArrowLeft")
            self.page.keyboard.type(typed)
            option = self.suggestions.locator("[aria-selected]")
            expect(option).to_contain_text(wanted.lstrip("."))
            self.picture("completion")
            option.click()
            expect(self.editor).to_have_text(before + wanted + after)

        self.write("SELECT 1 ")
        self.page.keyboard.type("FROM")
        expect(self.suggestions.locator("[aria-selected]")).to_have_text("FROM")
        self.page.keyboard.press("Enter", delay=200)
        self.page.keyboard.type("orders o\n", delay=50)
        expect(self.editor.locator(".cm-line")).to_have_text(["SELECT 1 FROM", "orders o", ""])

    def test_a_script_stops_at_an_error_and_marks_it(self):
        script = (
            "SET hivevar:x=1;\nSELECT 2;\nSELECT '🐝\\;', ${x}, citty FROM customers;\nSELECT 3"
        )
        self.run_script(script, "Failed")
        expect(self.page.get_by_role("alert")).to_contain_text("did you mean 'city'")
        expect(self.page.locator(".cm-lintRange-error")).to_have_text("citty")
        expect(self.page.locator(".steps")).to_contain_text("1 not run")
        self.picture("error")
        self.open_tab("SELECT 2")
        self.expect_cells("2")

        self.editor.press("Control+Shift+Enter")
        self.expect_cells("3")
        expect(self.page.locator(".cm-lintRange-error")).to_have_count(0)
        self.write("SELECT 4;\nSELECT ${x} + 4")
        self.editor.press("Shift+Home")
        self.button("Run selection").click()
        self.expect_cells("5")
        expect(self.page.locator(".steps")).to_be_empty()

    def test_cells_stay_text(self):
        markup = "<img src=x onerror=alert(1)>"
        self.run_script(
            f"SELECT '{markup}' AS `<b>`, 9007199254740993, CAST(unhex('41FF') AS STRING), '=1+1'",
            "1 row in",
        )
        self.expect_cells(markup, "9007199254740993", "A\ufffd", "=1+1")
        expect(self.page.locator(".grid :is(img, b)")).to_have_count(0)
        self.page.get_by_role("grid").press("Enter")
        expect(self.page.get_by_role("dialog").locator("pre")).to_have_text(markup)
        self.page.keyboard.press("Escape")
        with self.page.expect_download() as download:
            self.button("CSV").click()
        line = download.value.path().read_text().splitlines()[1]
        self.assertEqual(line, f'{markup},9007199254740993,A\ufffd,"\'=1+1"')

    def test_a_large_result_scrolls(self):
        self.run_script("SELECT * FROM orders ORDER BY id", "First 10,000 of 120,000 rows")
        self.page.get_by_role("grid").press("Control+End")
        self.page.keyboard.press("Home")
        expect(self.page.locator("#grid-cursor")).to_have_text("9999")
        expect(self.page.locator("#grid-cursor")).to_be_in_viewport()
        self.assertLess(self.page.get_by_role("row").count(), 60)
        self.picture("scrolled")

    def test_cancelling_and_the_history(self):
        page = self.page
        self.start_script(ENDLESS)
        expect(self.status).to_contain_text(re.compile(r"Running.* [1-9]"))
        self.picture("running")
        self.button("Cancel").click()
        expect(self.status).to_contain_text("Cancelled")

        self.start_script(f"SELECT count(*) FROM products; {ENDLESS}")
        page.get_by_role("link", name="Queries").click()
        expect(page.get_by_role("row").nth(1)).to_contain_text(re.compile("Running.*max"))
        self.picture("queries")
        self.button("Cancel").click()
        expect(page.get_by_role("row").nth(1)).to_contain_text("Cancelled")
        page.get_by_role("link", name="FROM products").first.click()
        expect(page.locator(".operator", has_text="shop.products")).to_contain_text("40 rows")
        self.picture("query")
        self.button("Open in editor").click()
        expect(self.editor).to_have_text("SELECT count(*) FROM products")

    def test_browsing_by_keyboard(self):
        page = self.page
        page.keyboard.press("Control+k")
        page.keyboard.type("order")
        expect(page.get_by_role("treeitem")).to_have_text(["shop", "orders"])
        for key in ("Tab", "Tab", "ArrowDown", "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_role("heading", level=1)).to_contain_text("shop.orders")
        expect(page.get_by_role("row", name="day")).to_contain_text("partition key")
        self.picture("columns")
        self.open_tab("Sample")
        expect(self.status).to_contain_text("100 rows")
        self.open_tab("Details")
        expect(page.locator(".details")).to_contain_text("OrcSerde")
        self.picture("details")
        self.open_tab("Partitions")
        expect(page.locator(".pager")).to_contain_text("1–30 of 30")
        self.picture("partitions")
        page.get_by_label("Filter partitions").fill("03-2")
        expect(page.locator(".pager")).to_contain_text("of 10")
        self.button("day=2025-03-25").click()
        expect(page.get_by_role("gridcell").nth(4)).to_have_text("2025-03-25")

    def test_a_lost_session_is_reported_if_it_had_state(self):
        def sign_in_again():
            self.page.context.clear_cookies()
            # Not a real click: another request may already have put the form over the button.
            self.button("Refresh").dispatch_event("click")
            self.sign_in("admin", self.server.password)
            expect(self.page.get_by_role("dialog")).to_have_count(0)

        self.run_script("SELECT count(*) FROM products", "1 row")
        sign_in_again()
        self.run_script("CREATE TEMPORARY TABLE products (a INT)", "Done")
        sign_in_again()
        self.run_script("DROP TABLE products", "Failed")
        expect(self.page.get_by_role("alert")).to_contain_text("session has ended")
        self.run_script("SELECT count(*) FROM products", "1 row")
        self.expect_cells("40")

    def test_refused_calls_are_sent_again_after_one_sign_in(self):
        page = self.page
        self.run_script("SELECT count(*) FROM products", "1 row")
        held = []
        # The route stays: Playwright can lose a request that starts while its last one is removed.
        page.route("**/api/tables?*", lambda r: r.continue_() if held else held.append(r))
        page.locator("[data-key='staging']").dispatch_event("click")
        while not held:
            page.wait_for_timeout(20)

        page.context.clear_cookies()
        self.start_script("SELECT 6 * 7")
        self.sign_in("admin", self.server.password)
        self.expect_cells("42")
        expect(page.locator("[data-key='staging.numbers']")).to_be_visible()
        with page.expect_response(lambda answer: "api/tables" in answer.url and answer.ok):
            held[0].fulfill(status=401)
        self.run_script("SELECT 1", "1 row")
        expect(page.get_by_role("dialog")).to_have_count(0)

    def test_tabs_have_their_own_sessions_and_outlive_a_reload(self):
        page = self.page
        self.run_script("USE default; CREATE TABLE fresh (a INT); SET x=1; SET x", "1 row")
        expect(page.get_by_role("treeitem", name="fresh")).to_be_visible()
        expect(page.get_by_label("Database", exact=True)).to_have_value("default")
        self.button("New tab").click()
        self.run_script("SET my.password=swordfish; SET x", "1 row")
        expect(page.locator(".lines")).to_contain_text("undefined")
        page.reload()
        expect(self.editor).to_contain_text("CREATE TABLE fresh")
        self.run_script("SET x", "1 row")
        expect(page.locator(".lines")).to_have_text("x=1")

        with page.expect_event("load"):
            self.button("Sign out").click()
        self.sign_in("admin", "wrong")
        expect(page.get_by_role("alert")).to_contain_text("password is wrong")
        self.picture("sign-in")
        stored = page.evaluate("() => JSON.stringify([localStorage, sessionStorage])")
        self.assertIn("SET x", stored)
        self.assertNotIn("swordfish", stored)


if __name__ == "__main__":
    unittest.main()
