"""What a first visit to a site downloads, and how long it takes to the first green check.

python -m benchmarks.browser_start
"""

import gzip
import os
import time
from collections import Counter
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

from tests.course import static_site
from tests.course.test_browser import CHECK, CHROMIUM, LESSON, MAGIC, POINTS, run, run_number
from tests.course.test_site import publish, wait_for_kernel
from tests.graders.samples import RIGHT

PARTS = {"course/pyodide/": "Pyodide and its packages", "course/": "course", "pypi/": "course"}


def first_check(page, address):
    began = time.perf_counter()
    page.goto(f"{address}/lab/?path={LESSON}.ipynb")
    wait_for_kernel(page)
    run_number(page, 0)
    print(f"The first cell has run after {time.perf_counter() - began:.1f} s")
    run_number(page, 1)
    run(page, MAGIC, typed=MAGIC + RIGHT)
    expect(run(page, CHECK)).to_contain_text(f"{POINTS} of {POINTS} points")
    print(f"The first check is green after {time.perf_counter() - began:.1f} s")


def report(site, sent):
    plain, packed = Counter(), Counter()
    for path in filter(Path.is_file, sent):
        name, data = path.relative_to(site).as_posix(), path.read_bytes()
        part = next((PARTS[each] for each in PARTS if name.startswith(each)), "JupyterLite")
        for each in (part, "total"):
            plain[each] += len(data)
            packed[each] += min(len(data), len(gzip.compress(data, 6)))
    for part, size in plain.most_common():
        print(f"{part:<26}{size / 1e6:5.1f} MB, or {packed[part] / 1e6:4.1f} MB with gzip")


def main():
    sent = set()

    class Counting(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            sent.add(Path(self.translate_path(self.path)))

    with TemporaryDirectory() as scratch, sync_playwright() as driver:
        publish(site := Path(scratch))
        page = driver.chromium.launch(executable_path=CHROMIUM).new_page()
        expect.set_options(timeout=300_000)
        print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
        with static_site.host(site, Counting) as address:
            first_check(page, address)
        report(site, sent)


if __name__ == "__main__":
    main()
