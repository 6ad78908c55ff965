"""Each command gets one record that says what it was and when it ran."""
import harness
from opencl_case import OpenCLCase


class Commands(OpenCLCase):
    def assert_transfers(self, scenario, expected):
        run = self.unnoticed(scenario)
        self.assert_all_timed(run)
        self.assertEqual([(r["submit"], r["call"], r["name"], r["kind"], r.get("bytes")) for r in run.commands()],
                         [(i, f"clEnqueue{call}", f"clEnqueue{call}", kind, size)
                          for i, (call, kind, size) in enumerate(expected)])

    def test_buffers(self):
        self.assert_transfers("transfers", [
            ("WriteBuffer", "copy", 1024), ("FillBuffer", "fill", 512), ("CopyBuffer", "copy", 100),
            ("WriteBufferRect", "copy", 24), ("CopyBufferRect", "copy", 18), ("ReadBufferRect", "copy", 20),
            ("MigrateMemObjects", "copy", None), ("MapBuffer", "map", 48), ("UnmapMemObject", "map", None),
            ("ReadBuffer", "copy", 300)])

    def test_images(self):
        self.assert_transfers("images", [
            ("WriteImage", "copy", 256), ("FillImage", "fill", 256), ("CopyImage", "copy", 24),
            ("CopyImageToBuffer", "copy", 64), ("CopyBufferToImage", "copy", 20), ("MapImage", "map", 12),
            ("UnmapMemObject", "map", None), ("ReadImage", "copy", 224)])

    def test_shared_virtual_memory(self):
        self.assert_transfers("svm", [("SVMMemFill", "fill", 256), ("SVMMemcpy", "copy", 40),
                                      ("SVMMap", "map", 64), ("SVMUnmap", "map", None),
                                      ("SVMMigrateMem", "copy", None), ("SVMFree", "other", None)])

    def test_kernels(self):
        run = self.unnoticed("kernels")
        self.assert_all_timed(run)
        kernels = run.commands("dispatch")
        self.assertEqual([(r["name"], r["global_size"], r.get("group_size"), r.get("groups")) for r in kernels[:3]],
                         [("first", [8, 6, 1], [4, 2, 1], [2, 3, 1]), ("first", [2, 3, 5], None, None),
                          ("second", [1, 1, 1], [1, 1, 1], [1, 1, 1])])
        small, large, edited = kernels[3:6]
        self.assertEqual([(r["name"], r["variant"]) for r in (small, large, edited)],
                         [("add", "-DSTEP=100"), ("add", "-DSTEP=1000"), ("add", "-DSTEP=1000")])
        self.assertEqual(small["code_hash"], large["code_hash"])
        self.assertNotEqual(large["code_hash"], edited["code_hash"])
        self.assertEqual([r["name"] for r in kernels[6:]], ["first", "second"] * 10)
        self.assertIn("clBuildProgram", [r["call"] for r in run.records if r["type"] == "host"])

    def test_times_match_the_programs_own(self):
        run = self.scenario("own_timing")
        lines = [list(map(int, line.split())) for line in run.stdout.splitlines()]
        self.assertEqual([r["duration_ns"] for r in run.commands()], [duration for _, duration, _ in lines])
        for record, (before, _, after) in zip(run.commands(), lines):
            times = [before, *(record[f"{key}_ns"] for key in ("submit", "queued", "submitted", "start", "end")), after]
            self.assertEqual(times, sorted(times))

    def test_packets_are_printed_on_request(self):
        run = self.scenario("poll_and_exit", env={"PrintTimestampPacketContents": "1"})
        self.assertEqual(len(run.stdout.splitlines()), 100)
        for line, record in zip(run.stdout.splitlines(), run.commands()):
            self.assertRegex(line, rf"^Timestamp 0, packet \d: global start: {record['start_ns']}, "
                                   rf"global end: {record['end_ns']}, context start: \d+, context end: \d+$")

    def test_sub_devices_count_as_their_root(self):
        run = self.unnoticed("sub_device")
        self.assert_all_timed(run)
        self.assertEqual(sorted((r["device"], r["queue"]) for r in run.commands()), [(0, 1), (0, 2), (0, 3)])
        self.assertEqual([r["type"] for r in run.records if r["type"] in ("device", "queue")],
                         ["device"] + ["queue"] * 4)

    def test_a_command_buffer_is_one_record_an_execution(self):
        run = self.unnoticed("command_buffer")
        self.assertEqual(run.names("batch"), {"clEnqueueCommandBufferKHR": 2})
        if harness.is_default_driver("opencl"):
            self.assertEqual(run.count("unmeasured", "batch"), {"the driver times only the end of a command buffer": 2})


class Clocks(OpenCLCase):
    def test_sharing_with_opengl(self):
        self.assertEqual([(r["call"], r["kind"], "duration_ns" in r) for r in self.fake("none", "gl_objects").commands()],
                         [(f"clEnqueue{verb}GLObjects", "other", True) for verb in ("Acquire", "Release")])

    def test_bad_timestamps_are_unmeasured(self):
        for fault, reason in (("reversed", "out of order"), ("placeholders", "placeholders"),
                              ("no_profiling", "no timestamps")):
            with self.subTest(fault):
                self.assertEqual([reason in r.get("unmeasured", "") for r in self.fake(fault).commands()], [True] * 3)

    def test_the_drivers_timer_places_commands(self):
        # The driver takes 2 ms to queue a command. An estimate would put QUEUED at the submission.
        delays = [r["queued_ns"] - r["submit_ns"] for r in self.fake("").commands()]
        self.assertEqual([delay > 1_000_000 for delay in delays], [True] * 3, delays)

    def test_durations_survive_a_useless_timer_or_queued_time(self):
        for fault in ("foreign_timer", "no_queued"):
            with self.subTest(fault):
                commands = self.fake(fault).commands()
                self.assertEqual([r.get("duration_ns") for r in commands], [1000] * 3)
                self.assertTrue(all(r["start_ns"] - r["submit_ns"] < 60e9 for r in commands), commands)
