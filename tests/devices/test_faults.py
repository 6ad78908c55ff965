"""Allocations and submissions that fail, and lost devices."""
import itertools
import re

import harness
from device_case import FAKE_DEVICE, NO_HOST_RESET, DeviceCase, outcomes
from harness import Route

ALLOCATIONS = ("vkCreateQueryPool", "vkCreateBuffer", "vkAllocateMemory", "vkBindBufferMemory", "vkMapMemory",
               "vkCreateEvent", "vkResetEvent", "vkCreateCommandPool", "vkAllocateCommandBuffers")
STARVED = harness.BUILD / "tests/layers/starved-profiler"
NOT_RESET = "query not reset"
OUT_OF_DEVICE_MEMORY = -2
DEVICE_LOST = -4


def lost(run):
    """Commands that the trace counts as dropped, and those that the summary says are missing from it."""
    pattern = r"(\d+) commands" if "no trace" in run.stderr else r"(\d+)\D*could not be written to the trace"
    unwritten = re.search(pattern, run.stderr)
    return int(unwritten[1] if unwritten else 0) + sum(
        record["count"] for record in run.records if record["type"] == "loss" and record["reason"] == "out of memory")


class Faults(DeviceCase):
    PROGRAM = "device-faults"

    def assert_accounted(self, run, runs):
        """Every command of `work` is timed, or unmeasured for want of memory, or counted as lost."""
        self.assert_counts(run, first=20 * runs, second=3 * runs)
        self.assertEqual(len(run.commands()) + lost(run), 23 * runs, run.stderr)
        self.assertLessEqual(outcomes(run.commands()).keys(), {"timed", "out of memory"})
        timed = [record for record in run.commands() if "unmeasured" not in record]
        self.assert_ordered(timed)
        if len(timed) < 23 * runs:
            self.assertRegex(run.stderr, "out of memory|could not be written")

    def fail_each(self, hide):
        for number in itertools.count(1):
            run = self.faked("work", 2, fake={"fail": ",".join(ALLOCATIONS), "fail_at": number, "hide": hide},
                             compare=False)
            self.assert_accounted(run, 2)
            self.assertEqual(lost(run), 0)
            if not run.log["fail"]:
                self.assert_ran(run, first=40, second=6)
                return
            yield run.log["fail"][0][0]

    def test_each_driver_allocation_fails_in_turn(self):
        self.assertEqual(set(self.fail_each("")), set(ALLOCATIONS))

    def test_each_driver_allocation_fails_in_turn_without_host_reset(self):
        self.assertEqual(set(self.fail_each(NO_HOST_RESET)), set(ALLOCATIONS))

    def test_each_kind_of_driver_allocation_keeps_failing(self):
        for call in ALLOCATIONS:
            with self.subTest(call):
                run = self.faked("work", 2, fake={"fail": call}, compare=False)
                self.assert_accounted(run, 2)
                self.assertEqual(outcomes(run.commands(name="second")), {"out of memory": 6})

    def starved(self, number, scenario=("work", 1), program=None, **env):
        trace = self.scratch / f"{number}.jsonl"
        run = self.scenario(*scenario, program=program, route=Route.BARE, between=[STARVED], below=[FAKE_DEVICE],
                            env={"STARVE_AT": number, "GPUSTAMP_OUTPUT": trace, **env}, excused=NOT_RESET)
        run.records = harness.load_records(trace) if trace.exists() else []
        self.assert_well_formed(run.records)
        return run

    def test_each_host_allocation_fails_in_turn(self):
        for number in itertools.count(1):
            run = self.starved(number)
            if "starved" not in run.stderr:
                break
            with self.subTest(number):
                self.assert_accounted(run, 1)
        self.assertGreater(number, 20)
        self.assert_ran(run, first=20, second=3)

    def test_each_host_allocation_fails_in_turn_with_a_transfer_queue(self):
        for number in itertools.count(1):
            run = self.starved(number, ("fills", "once"), "device-queues", FAKE_DEVICE_FAMILIES="general,transfer")
            with self.subTest(number):
                self.assertIn("filled 1 2 3", run.stdout)
                self.assertEqual(len(run.commands()) + lost(run), 4)
            if "starved" not in run.stderr:
                break
        self.assertEqual(outcomes(run.commands()), {"timed": 4})

    def test_the_host_has_no_memory_from_some_point_on(self):
        for number in itertools.count(1, 7):
            run = self.starved(number, STARVE_ONWARD=1)
            self.assert_counts(run, first=20, second=3)
            if "starved" not in run.stderr:
                break
            if len(run.commands()) < 23:
                self.assertRegex(run.stderr, "gpustamp: .*memory")
        self.assertGreater(number, 20)

    def test_a_low_allocation_ceiling_is_left_to_the_program(self):
        run = self.faked("crowded", 2000, fake={"max_allocations": 40})
        self.assertEqual(run.names(), {"first": 2000})
        self.assertEqual(outcomes(run.commands()).keys(), {"timed", "out of memory"})

    def test_many_commands_need_few_allocations(self):
        run = self.faked("crowded", 2000, fake={"max_allocations": 256})
        self.assert_ran(run, first=2000)

    def test_a_failed_submission_leaves_no_record(self):
        for hide, number in itertools.product(("", NO_HOST_RESET), range(1, 5)):
            with self.subTest(hide=hide, number=number):
                run = self.faked("submits", fake={"fail": "vkQueueSubmit", "fail_at": number, "hide": hide},
                                 above_validation=True)
                self.assertEqual(int(run.stdout.splitlines()[number - 1]), OUT_OF_DEVICE_MEMORY)
                self.assert_ran(run, first=4 if number % 2 else 6, second=6 if number % 2 else 4)

    def test_a_lost_device_keeps_what_was_saved(self):
        # Which call tells of the loss, and what becomes of the submission that follows it.
        for calls, result, late in (("vkQueueSubmit", DEVICE_LOST, {}),
                                    ("vkGetEventStatus", 0, {"device lost": 1}),
                                    ("vkQueueSubmit,vkGetEventStatus", DEVICE_LOST, {})):
            with self.subTest(calls):
                run = self.faked("loss", fake={"lost": calls, "blind_worker": 1}, above_validation=True)
                self.assertEqual(int(run.stdout.splitlines()[0]), result)
                first = run.commands(name="first")
                self.assert_ordered(first[:6])
                self.assertEqual(outcomes(first[6:]), {"device lost": 2})
                self.assertEqual(outcomes(run.commands(name="second")), late)
