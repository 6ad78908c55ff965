"""One record per execution, whatever shape the submissions take."""
import collections
import signal

import harness
from vulkan_case import VulkanCase

USAGES = ("plain", "simultaneous")


class Submits(VulkanCase):
    PROGRAM = "vulkan-submits"

    def test_200_submissions_of_one_buffer(self):
        for name in ("resubmit", "simultaneous"):
            for minor_version in (0, 1, 3):
                with self.subTest(name=name, minor_version=minor_version):
                    run = self.scenario(name, minor_version)
                    self.assert_ran(run, first=600)
                    self.assertEqual(run.count("submit"), dict.fromkeys(range(200), 3))

    def test_one_buffer_several_times_in_a_batch_and_a_submit(self):
        run = self.scenario("repeated")
        self.assert_ran(run, first=10, second=2)
        self.assertEqual([record["name"] for record in run.commands()], (["first"] * 2 + ["second"] + ["first"] * 3) * 2)
        self.assertEqual(list(run.count("submit").values()), [6, 6])

    def test_narrow_signal_stages(self):
        for usage in USAGES:
            with self.subTest(usage):
                self.assert_ran(self.scenario("narrow_signal", usage), first=200)

    def test_device_group_submit_info(self):
        self.assert_ran(self.scenario("device_group"), first=2, second=1)

    def test_30000_commands_wait_for_a_later_signal(self):
        for usage in USAGES:
            with self.subTest(usage):
                run = self.scenario("wait_before_signal", usage)
                self.assert_ran(run, first=30100)
                last_gated = run.commands()[29999]
                self.assertLess(last_gated["submit_ns"], int(run.stdout.split()[0]))
                # A clock that is estimated from these submissions alone cannot tell waiting from an offset.
                if harness.is_default_driver("vulkan"):
                    self.assertGreater(last_gated["start_ns"], int(run.stdout.split()[0]))

    def test_commands_past_the_limit_are_counted_and_recording_resumes(self):
        for usage in USAGES:
            with self.subTest(usage):
                run = self.scenario("wait_before_signal", usage, env={"GPUSTAMP_BUFFER_LIMIT": 1000})
                self.assert_counts(run, first=30100)
                self.assert_ordered(run.commands())
                self.assertEqual(run.count("submit"), dict.fromkeys([*range(10), 300], 100))
                self.assertEqual(sum(record["count"] for record in run.records if record["type"] == "loss"), 29000)
                self.assertIn("buffer_limit", run.stderr.lower())

    def test_finished_work_is_kept_while_later_work_is_blocked(self):
        for blocked in ("submit", "batch"):
            with self.subTest(blocked):
                run = self.scenario("killed_while_blocked", blocked, status=-signal.SIGKILL, output=".gpustamp")
                self.assert_ran(run, first=3, second=2)

    def test_slow_calls_get_host_records(self):
        run = self.unnoticed("slow_calls")
        self.assert_ran(run, first=1, slow=100)
        longest = collections.defaultdict(int)
        for record in run.records:
            if record["type"] == "host":
                self.assertGreaterEqual(record["end_ns"] - record["start_ns"], 50_000)
                longest[record["call"]] = max(longest[record["call"]], record["end_ns"] - record["start_ns"])
        self.assertGreater(longest["vkWaitSemaphores"], 19_000_000)
        self.assertGreater(longest["vkWaitForFences"], 19_000_000)
        self.assertLessEqual({"vkQueueWaitIdle", "vkFreeMemory"}, longest.keys())
