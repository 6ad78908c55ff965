"""Threads that record or enqueue on their own pools and queues share no lock of ours."""
import re

import harness
import sanitizers
from harness import Route

THREADS = 8


@sanitizers.skip("the sanitizer has its own pthread_mutex_lock")
class Locks(harness.TestCase):
    def count(self, command, route):
        run = self.run_program(command, route, output=".gpustamp",
                               env={"LD_PRELOAD": harness.program("libshared-locks.so"), "GPUSTAMP_SUMMARY": 0})
        # The driver may start a linker, which reports first.
        taken, handed_over = map(int, re.findall(r"locks: (\d+) taken, (\d+) handed over", run.stderr)[-1])
        self.assertGreater(taken, 0)
        return run, handed_over

    def test_vulkan_threads_meet_only_while_they_warm_up(self):
        command = [harness.program("bench-vulkan"), "recording", 10, 2000, THREADS, "bare"]
        self.assertLess(self.count(command, Route.VULKAN_BY_NAME)[1], 20 * THREADS)

    def test_opencl_threads_meet_only_to_report_slow_calls(self):
        run, handed_over = self.count([harness.program("bench-opencl"), 50, 100, THREADS, "bare"], Route.OPENCL_LAYER)
        self.assertEqual(len(run.commands()), 50 * 100 * THREADS)
        self.assertLess(handed_over, 20 * THREADS + sum(record["type"] == "host" for record in run.records))
