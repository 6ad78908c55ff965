"""What a program may do to its own process: descriptors, fork, exec, exit and signals."""
import os
import re
import signal

import fault_case
import harness
import sanitizers
from fault_case import account, wait_until

# No thread can block the first two, and the C library keeps the others for itself.
UNBLOCKABLE = {signal.SIGKILL, signal.SIGSTOP, 32, 33}


def unblocked(task):
    mask = int(re.search(r"SigBlk:\s*(\w+)", (task / "status").read_text())[1], 16)
    return {number for number in range(1, 65) if not mask >> number - 1 & 1} - UNBLOCKABLE


class Process(fault_case.FaultCase):
    def test_descriptors_that_are_closed_and_reused_all_the_time(self):
        env = {"PrintTimestampPacketContents": 1, "GPUSTAMP_PRINT_FILE": "lines", "GPUSTAMP_SAMPLE": 1000}
        victim = self.start("open run=1 meet steal=1500", env=env).arrive()
        wait_until(victim.trace.exists)
        self.assert_whole(victim.go().finish().trace, 1501)
        self.assertEqual((victim.folder / "mine").read_bytes(), b"")
        self.assertEqual((victim.folder / "lines").read_text().count("Timestamp"), 1501)

    @sanitizers.skip("the allocator is not safe across a fork", "address")
    @sanitizers.skip("the child's lavapipe joins its parent's threads at exit", "thread")
    def test_children_forked_amid_work_neither_hang_nor_write(self):
        victim = self.start("open forks=40", env={"PrintTimestampPacketContents": 1, "GPUSTAMP_SAMPLE": 1000}).finish()
        self.assert_whole(victim.trace, 4000)
        self.assertEqual(victim.stdout.count("Timestamp"), 4000)
        self.assertEqual(victim.stderr.count("gpustamp:"), 1, victim.stderr)
        self.assertEqual(list(victim.folder.glob("*.gpustamp")), [victim.trace])

    def test_exec_straight_after_closing_the_device_loses_nothing(self):
        victim = self.start("open run=10 close exec open run=5 close").finish()
        self.assertEqual(account(victim.trace).recorded, 10)
        self.assert_whole(victim.folder / f"trace.{victim.pid}.gpustamp", 5)

    def test_exec_amid_work_leaves_a_trace_that_says_it_is_cut_short(self):
        victim = self.start("open run=10 meet run=10 exec meet").arrive()
        wait_until(lambda: victim.trace.exists() and victim.trace.stat().st_size)
        victim.go().arrive()
        self.assertEqual(sorted(os.listdir(f"/proc/{victim.pid}/fd")), ["0", "1", "2"])
        self.assertIn(account(victim.go().finish().trace).recorded, range(1, 21))
        self.assertIn("did not reach a normal exit", self.gpustamp("report", victim.trace).stdout)

    def test_our_threads_block_every_signal_at_rest(self):
        env = {"GPUSTAMP_SAMPLE": 100} | sanitizers.CRASHES
        victim = self.start("handle_faults open run=10 meet", env=env).arrive()
        wait_until(victim.trace.exists)
        # The worker, the sampler, and the trace's two.
        self.assertGreaterEqual(len(victim.threads("gpustamp")), 4)
        wait_until(lambda: not any(map(unblocked, victim.threads("gpustamp"))))
        self.assert_whole(victim.go().finish().trace, 10)

    def test_a_storm_of_signals(self):
        env = {"PrintTimestampPacketContents": 1, "PrintDeviceAndEngineIdOnSubmission": 1}
        victim = self.start("open run=1 alarms" + " run=10" * 50 + " close", env=env).finish()
        self.assert_whole(victim.trace, 501)
        self.assertEqual(victim.stdout.count("Timestamp"), 501)

    def test_exit_from_a_signal_handler(self):
        victim = self.start("open exit_on_sigterm run=10 meet").arrive()
        victim.process.terminate()
        self.assert_whole(victim.finish(signal.SIGTERM).trace, 10)

    def test_a_fatal_signal_stays_fatal(self):
        victim = self.start("open run=10 meet", "trace.jsonl").arrive()
        wait_until(victim.trace.exists)
        victim.process.terminate()
        victim.finish(-signal.SIGTERM)


class VulkanProcess(Process, fault_case.Vulkan):
    @sanitizers.skip("a thread of its own outlives pthread_exit", "thread")
    def test_the_last_thread_to_end_still_has_the_programs_streams(self):
        env = {"PrintTimestampPacketContents": 1, "GPUSTAMP_PRINT_FILE": "lines"}
        victim = self.start("open run=10 close pthread_exit", env=env).finish()
        self.assert_whole(victim.trace, 10)
        self.assertEqual(victim.stdout, "10 0 0 0\n")
        self.assertIn("10 commands", victim.stderr)


class OpenCLProcess(Process, fault_case.OpenCL):
    def test_exit_from_a_callback(self):
        for callback in ("event", "destructor"):
            with self.subTest(callback):
                self.assert_whole(self.start(f"open run=10 exit_in={callback}").finish().trace, 11)


class Worker(harness.TestCase):
    def check(self, name):
        trace = self.scratch / "trace.gpustamp"
        self.assert_status(harness.execute([harness.program("faults-worker"), name], {"GPUSTAMP_OUTPUT": trace}), 0)
        self.assertEqual(account(trace), fault_case.Account(recorded=10, ended=True))

    def test_exit_from_a_callback_on_the_worker(self):
        self.check("exit")

    def test_a_handler_that_guards_mapped_memory_runs_on_the_worker(self):
        self.check("guard")

    def test_a_fault_signal_that_is_sent_to_the_process_waits_for_the_program(self):
        self.check("sent")
