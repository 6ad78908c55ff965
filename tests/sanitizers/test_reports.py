"""The other suites' silence means something only if a fault would be heard."""
import sys
import unittest

import harness
import sanitizers

REPORTS = {"address": {"overrun": "heap-buffer-overflow", "overflow": "signed integer overflow", "leak": "Direct leak"},
           "thread": {"race": "data race"}}


@unittest.skipUnless(sanitizers.KIND in REPORTS, "this build has no sanitizer")
class Reports(harness.TestCase):
    def unchecked(self, fault):
        script = f'"$0" {fault} 2>/dev/null; true'
        return harness.execute([sys.executable, sanitizers.__file__, "sh", "-c", script, harness.program("canary")])

    def test_a_fault_counts_though_nobody_looks_at_its_process(self):
        for fault, report in REPORTS[sanitizers.KIND].items():
            with self.subTest(fault):
                run = self.unchecked(fault)
                self.assert_status(run, 1)
                self.assertIn(report, run.stderr)
                self.assertIn("canary.c:", run.stderr)

    def test_no_fault_passes(self):
        self.assert_status(self.unchecked(""), 0)
