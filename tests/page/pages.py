"""Makes pages, and reads their data without a browser."""
import collections
import json
import re

import harness

DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
LIMIT_BYTES = 5_000_000
START_NS = 10**9
Span = collections.namedtuple("Span", "start end duration key context detail")


def unpack(text, width):
    numbers = [sum(DIGITS.index(digit) % 32 << 5 * place for place, digit in enumerate(digits))
               for digits in re.findall(r"[g-z0-9+/]*[A-Za-f]", text)]
    return zip(*[iter(numbers)] * width)


def spans(lane):
    start = 0
    for step, length, drift, key, context, detail in unpack(lane["spans"], 6):
        start += step
        yield Span(start, start + length, length + (-(drift + 1) // 2 if drift % 2 else drift // 2), key - 1, context,
                   detail - 1)


def bins(lane):
    """Index to busy time and key."""
    index = 0
    return {(index := index + step): (busy, key - 1) for step, busy, key in unpack(lane["bins"], 3)}


def data_of(page):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page.read_text("utf-8"), re.DOTALL)[1])


class TestCase(harness.TestCase):
    def make_page(self, trace, *options):
        """From a traces.Trace or a file. Every page must keep to the size limit."""
        path = trace.write(self.scratch / "made.gpustamp") if hasattr(trace, "lines") else trace
        page = self.scratch / "page.html"
        self.gpustamp("report", path, "--html", page, *options)
        self.assertLess(page.stat().st_size, LIMIT_BYTES)
        return page

    def data(self, trace, *options):
        return data_of(self.make_page(trace, *options))

    def long_trace(self, commands):
        path = self.scratch / "long.gpustamp"
        self.assert_status(harness.execute([harness.program("bench-trace"), path, commands]), 0)
        return path
