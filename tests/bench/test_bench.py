"""The benchmark still runs and its floors are valid Vulkan. No figure is judged here."""
import re
import sys

import bench
import harness
import per_command
import programs


class Bench(harness.TestCase):
    def test_prints_a_row_for_each_workload(self):
        run = self.run_program([sys.executable, bench.__file__, "--repeats=1", "--scale=0.002", "--peer-opencl=PEER=1"],
                               env={"GPUSTAMP_TEST_LLAMA": None})
        for workload in per_command.WORKLOADS.values():
            self.assertRegex(run.stdout, rf"\n{workload.title}( +[-+\d.,x]+){{5}}")
        self.assertRegex(run.stdout, r"\nOpenCL, 1 a clFinish .* (met|MISSED)( +[-+\d.,x]+){3}\n")
        for _, title, *_ in list(programs.PROGRAMS.values())[1:]:
            self.assertRegex(run.stdout, rf"\n{title}( +[-+\d.,]+){{5}} +(met|MISSED)\n")
        self.assertEqual(len(re.findall(r"^(report|top|diff|export) .* MB", run.stdout, re.MULTILINE)), 9)

    def test_floors_pass_validation(self):
        for workload in per_command.WORKLOADS.values():
            if workload.api == "vulkan":
                with self.subTest(workload.title):
                    command = [harness.program("bench-vulkan"), workload.shape, 20, 3, min(workload.count, 2), workload.floor]
                    self.assertRegex(self.run_program(command, validate=True, api="vulkan").stdout, r"thread_ns \d+")
