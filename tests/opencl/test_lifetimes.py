"""Nothing is lost, however the work or the process ends."""
import signal

import sanitizers
from harness import Route
from opencl_case import FAKE_DRIVER, OpenCLCase


class Lifetimes(OpenCLCase):
    def test_blocked_work_is_unmeasured_at_exit_and_hides_nothing(self):
        # Intel's CPU runtime aborts in its own destructors when work is still blocked.
        status = self.scenario("gated", "exit", route=Route.BARE, status=None).returncode
        run = self.scenario("gated", "exit", status=status)
        self.assertEqual(self.timed_names(run), {"first": 100, "second": 100})
        self.assertEqual(len(run.commands(name="blocked", unmeasured="still pending at exit")), 200)

    def test_finished_work_survives_a_crash_behind_blocked_work(self):
        for ending, status in (("kill", -signal.SIGKILL), ("abort", -signal.SIGABRT), ("_exit", 0)):
            with self.subTest(ending):
                self.assertEqual(self.scenario("gated", ending, status=status).names(), {"first": 100, "second": 100})

    def test_a_failed_command_is_unmeasured(self):
        run = self.unnoticed("failed_gate")
        if run.stdout != "1\n":
            self.skip_for_driver("opencl", "it reports a command behind a failed event as complete")
        self.assertEqual({r["name"]: r.get("unmeasured") for r in run.commands()},
                         {"blocked": "the command failed", "first": None})

    def test_commands_past_the_limit_run_and_are_counted(self):
        run = self.scenario("many_gated", "1000", env={"GPUSTAMP_BUFFER_LIMIT": "300"})
        self.assertEqual(run.stdout, "1000\n")
        self.assertEqual(self.timed_names(run), {"blocked": 300, "clEnqueueReadBuffer": 1})
        self.assertEqual(sum(r["count"] for r in run.records if r["type"] == "loss"), 700)
        self.assertIn("GPUSTAMP_BUFFER_LIMIT", run.stderr)

    def test_threads_share_a_queue(self):
        run = self.scenario("threads")
        self.assertEqual(run.stdout, "2001\n")
        self.assertEqual(self.timed_names(run),
                         {"first": 2000, "second": 1, "clEnqueueFillBuffer": 2000, "clEnqueueReadBuffer": 1})
        self.assertEqual(sorted(r["submit"] for r in run.commands(queue=0)), list(range(2002)))
        self.assertEqual(len({r["tid"] for r in run.commands(name="first")}), 4)

    def test_callbacks_may_call_back_in(self):
        self.assertEqual(self.timed_names(self.unnoticed("callbacks")),
                         {"first": 100, "blocked": 100, "clEnqueueReadBuffer": 1})

    def test_memory_stays_flat_without_a_wait(self):
        run = self.scenario("unfinished", "300000", output=None,
                            env={"POCL_DEVICES": "basic"} | sanitizers.REUSES_MEMORY)
        early_kib, late_kib = map(int, run.stdout.split())
        # Keeping only the entries would add 33 MiB, and the events several times that.
        self.assertLess(late_kib - early_kib, 32 * 1024)
        self.assertRegex(run.stderr, r"300,?000 commands")

    def test_queues_that_come_and_go_keep_their_own_numbers(self):
        run = self.unnoticed("short_queues")
        self.assert_all_timed(run)
        self.assertEqual(sorted((r["queue"], r["submit"]) for r in run.commands("dispatch")),
                         [(queue, 0) for queue in range(1, 1001)])

    def test_a_program_that_polls_and_exits(self):
        self.assertEqual(self.timed_names(self.scenario("poll_and_exit")), {"first": 100})

    def test_work_in_an_exit_handler(self):
        self.assertEqual(self.timed_names(self.unnoticed("work_at_exit")), {"first": 3, "clEnqueueReadBuffer": 1})

    def test_a_forked_child_records_only_its_own_queues(self):
        run = self.scenario("forks", route=Route.LAUNCHER, vendors=FAKE_DRIVER)
        self.assertEqual(run.stdout, "0\n")
        self.assert_all_timed(run)
        pids = {r["bytes"]: r["pid"] for r in run.commands()}
        self.assertEqual(run.count("bytes"), {1: 1, 2: 1, 3: 1})
        self.assertTrue(pids[1] == pids[2] != pids[3], pids)
