"""The gate's rates on seeded traces with drift. bench/diff_rates.py measures more cases."""
import sys

import harness

sys.path.append(str(harness.BUILD / "tests/bench"))
import diff_rates
from diff_rates import CHANGES, Model


class Rates(harness.TestCase):
    def rate(self, model, change, limit, pairs):
        return diff_rates.simulated_rate(self.scratch, model, CHANGES[change], limit, pairs)

    def test_unchanged_code_seldom_fails_even_with_no_margin(self):
        for model in Model(), Model(runs=3, common=0, own=5), Model(runs_after=2):
            self.assertLess(self.rate(model, "unchanged", 0, 150), 0.05, model)

    def test_a_fifth_slower_is_caught(self):
        for change in "one slower", "all slower":
            self.assertGreaterEqual(self.rate(Model(), change, 5, 50), 0.8, change)

    def test_the_measurement_of_real_runs_works(self):
        run = self.run_program([sys.executable, diff_rates.__file__, "real", "--runs=2", "--seconds=0"])
        for api in "Vulkan", "OpenCL":
            self.assertRegex(run.stdout, rf"\| {api} \| 8 \| in a row( \| \d of 2){{3}} \|")
