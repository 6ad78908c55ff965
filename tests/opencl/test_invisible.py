"""The program cannot tell that it is profiled."""
import harness
from opencl_case import OpenCLCase


class Invisible(OpenCLCase):
    def test_queue_properties_and_profiling_queries(self):
        run = self.unnoticed("queue_queries")
        # Rusticl gives times on every queue, asked or not.
        self.assertEqual(run.stdout.count("profiling 0"), 12 if harness.is_rusticl() else 4)
        self.assertEqual(self.timed_names(run), {"first": 6})

    def test_reference_counts(self):
        self.assertEqual(self.timed_names(self.unnoticed("references")), {"first": 2})

    def test_refused_calls_keep_their_errors_and_get_no_record(self):
        self.assertEqual(self.unnoticed("errors").names(), {"second": 1})

    def test_a_context_dies_at_its_last_release(self):
        # A driver's own thread may hold the context a moment longer, so one run in a few must show it.
        runs = (self.scenario("late_destructor") for _ in range(40))
        run = next((run for run in runs if run.stdout == "destroyed 1\n"), None)
        self.assertIsNotNone(run)
        self.assertEqual(self.timed_names(run), {"first": 10})

    def test_profiling_stays_on_when_the_program_turns_it_off(self):
        for fault in ("", "fixed_properties"):
            with self.subTest(fault):
                self.assertEqual(self.timed_names(self.fake(fault, "toggle_profiling")), {"clEnqueueFillBuffer": 4})

    def test_a_queue_from_a_known_extension_is_timed(self):
        run = self.fake("", "fills", "clCreateCommandQueueWithPropertiesKHR")
        self.assertEqual(self.timed_names(run), {"clEnqueueFillBuffer": 3})

    def test_a_queue_from_an_unknown_extension_is_still_recorded(self):
        run = self.fake("", "fills", "clCreateQueueFAKE")
        self.assertEqual(run.count("unmeasured"), {"the driver gave no timestamps": 3})

    def test_a_queue_on_the_device_is_left_alone_and_its_children_are_reported(self):
        run = self.fake("", "device_queue")
        self.assertEqual([r["queue"] for r in run.records if r["type"] == "queue"], [0])
        self.assertEqual([(r["duration_ns"], r["complete_ns"] - r["end_ns"]) for r in run.commands()], [(1000, 1000)])
