"""The benchmark still runs and its workloads are valid Vulkan. No figure is judged here."""
import sys

import bench
import harness


class Bench(harness.TestCase):
    def test_prints_a_row_for_each_workload(self):
        run = self.run_program([sys.executable, bench.__file__, "--repeats=1", "--scale=0.002",
                                "--peer-opencl=PEER=1"])
        for workload in bench.WORKLOADS.values():
            figures = 7 if workload.api == "opencl" else 5
            self.assertRegex(run.stdout, rf"\n{workload.title}( +[-+\d.,x]+){{{figures}}}\n")

    def test_floors_pass_validation(self):
        for workload in bench.WORKLOADS.values():
            if workload.api == "vulkan":
                with self.subTest(workload.title):
                    command = [harness.program("bench-vulkan"), *workload.shape, 20, 3, "floor"]
                    self.assertRegex(self.run_program(command, validate=True, api="vulkan").stdout, r"thread_ns \d+")
