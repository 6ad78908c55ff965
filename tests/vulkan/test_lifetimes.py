"""Nothing is lost or repeated as command buffers, devices and processes come and go."""
import signal

from harness import Route
from vulkan_case import VulkanCase


class Lifetimes(VulkanCase):
    PROGRAM = "vulkan-lifetimes"

    def assert_work_by(self, run, key, counts):
        self.assertEqual(sorted(run.count(key).values()), counts)
        self.assert_ordered(run.commands())

    def test_exit_without_clean_up(self):
        for how, status in (("exit", 3), ("_exit", 3), ("abort", -signal.SIGABRT)):
            with self.subTest(how):
                self.assert_ran(self.scenario("leave", how, status=status, output=".gpustamp"), first=3)

    def test_work_pending_at_exit_is_unmeasured(self):
        run = self.scenario("leave", "pending", status=3)
        self.assertEqual([(record["name"], record.get("unmeasured")) for record in run.commands()],
                         [("first", None)] * 3 + [("blocked", "still pending at exit")] * 2)

    def test_work_and_clean_up_in_an_exit_handler(self):
        for when in ("before", "after"):
            with self.subTest(when):
                # The validation layer's own state is gone by the time an earlier handler runs.
                self.assert_ran(self.scenario("clean_up_at_exit", when, validate=when == "after"), first=3, second=2)

    def test_buffers_and_pools_recycled_before_their_results_are_read(self):
        run = self.scenario("recycle")
        self.assert_ran(run, first=2000, second=2100)
        self.assertEqual(run.count("submit"), {i: 1 + i % 40 for i in range(200)})

    def test_many_recording_threads(self):
        run = self.scenario("threads")
        self.assert_ran(run, first=8000, second=400)
        self.assert_work_by(run, "tid", [1050] * 8)

    def test_instances_in_turn(self):
        self.assert_work_by(self.unnoticed("instances_in_turn"), "device", [1, 2, 3])

    def test_instances_at_once(self):
        self.assert_work_by(self.unnoticed("instances_at_once"), "device", [100] * 3)

    def test_devices_of_one_instance(self):
        self.assert_work_by(self.unnoticed("devices"), "device", [1, 1, 3])

    def test_forked_children_keep_their_own_work(self):
        run = self.unnoticed("forks", route=Route.LAUNCHER)
        self.assertEqual(run.names(), {"first": 4, "second": 2})
        self.assert_work_by(run, "pid", [2, 4])

    def test_a_program_started_while_work_is_pending(self):
        self.assert_work_by(self.unnoticed("spawns", route=Route.LAUNCHER), "pid", [3, 6])
