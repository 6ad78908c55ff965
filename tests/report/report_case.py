"""What the report's suites share."""
import json

import harness

US, MS, S = 10**3, 10**6, 10**9
T0 = 5000 * S


class TestCase(harness.TestCase):
    def text(self, trace, *options):
        return self.gpustamp("report", trace.write(self.scratch / "t.gpustamp"), *options).stdout

    def report(self, trace, *options):
        return json.loads(self.text(trace, "--json", *options))

    def sentences(self, report, topic):
        return [finding["text"] for finding in report["findings"] if finding["topic"] == topic]
