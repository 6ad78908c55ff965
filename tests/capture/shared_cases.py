"""What the measuring and printing settings do in both APIs. A subclass turns steps into a run of its own API."""
import re

import harness

PACKET = r"Timestamp (\d+), packet 0: global start: (\d+), global end: (\d+), context start: \d+, context end: \d+"


def variables(settings):
    return {name if name.startswith("Print") else f"GPUSTAMP_{name.upper()}": value for name, value in settings.items()}


class SharedCases:
    def steps(self, words, **settings):
        """Words: first and second (a kernel in a submission of its own), label=TEXT, label, frame, and those of
        outside.h."""
        raise NotImplementedError

    def kernels(self, words, key="name", **settings):
        run = self.steps(words, **settings)
        self.assertEqual([record for record in run.commands() if not harness.is_timed(record)], [])
        return [record.get(key) for record in run.commands("dispatch")]

    def test_include_and_exclude_by_name(self):
        words = "first second first"
        self.assertEqual(self.kernels(words, include="f*"), ["first"] * 2)
        self.assertEqual(self.kernels(words, include=" nothing , sec?nd"), ["second"])
        self.assertEqual(self.kernels(words, exclude="first"), ["second"])
        self.assertEqual(self.kernels(words, include="*", exclude="s*"), ["first"] * 2)

    def test_include_and_exclude_by_label(self):
        words = "first label=outer second label=a[0],b first label label second"
        self.assertEqual(self.kernels(words, "submit", include="outer"), [1, 2])
        self.assertEqual(self.kernels(words, "submit", include="outer", exclude=r"a\[0\]\,b"), [1])
        self.assertEqual(self.kernels(words, "submit", exclude="outer"), [0, 3])

    def test_nothing_chosen_leaves_no_trace(self):
        self.assertFalse(self.steps("first", include="absent").trace.exists())

    def test_a_window_of_submissions(self):
        words = "first " * 5 + "second"
        for window, expected in (("2-3", [2, 3]), ("4-", [4, 5]), ("-1", [0, 1]), ("3", [3])):
            with self.subTest(window):
                self.assertEqual(self.kernels(words, "submit", submits=window), expected)

    def test_a_window_of_frames(self):
        self.assertEqual(self.kernels("first frame first second frame first frame first", "frame", frames="1-2"), [1, 1, 2])

    def test_a_window_of_seconds(self):
        # Only what must hold however slow the machine is.
        self.assertEqual(self.kernels("first sleep=1600 second", seconds="1.5-")[-1:], ["second"])
        self.assertNotIn("second", self.kernels("first sleep=600 second", seconds="0.5"))
        self.assertEqual(self.kernels("first", seconds="1000-"), [])
        self.assertEqual(self.kernels("first", seconds="1000"), ["first"])

    def test_start_and_stop_from_outside(self):
        words = "first touch=go sleep=400 second second remove=go sleep=400 first touch=go sleep=400 second"
        self.assertEqual(self.kernels(words, "submit", control_file="go"), [1, 2, 4])

    def test_frames_start_at_a_kernel_even_if_it_is_left_out(self):
        words = "second first second second first second"
        self.assertEqual(self.kernels(words, "frame", frame_on="first"), [None, 1, 1, 1, 2, 2])
        self.assertEqual(self.kernels(words, "submit", frame_on="first", exclude="first", frames="1"), [2, 3])

    def test_frames_start_at_a_label(self):
        words = "first label=token0 first label=token1 first second label label"
        self.assertEqual(self.kernels(words, "frame", frame_on="token*"), [None, 1, 2, 2])

    def test_the_summary_can_be_off_and_otherwise_says_what_was_left_out(self):
        quiet = self.steps("first", summary="off")
        self.assertEqual((quiet.stderr, quiet.names("dispatch")), ("", {"first": 1}))
        self.assertNotIn("captured with", self.steps("first").stderr)
        self.assertIn("captured with: kinds=dispatch\n", self.steps("first", kinds="dispatch").stderr)

    def printed(self, run, title):
        return [line for line in run.stdout.splitlines() if line.startswith(title)]

    def test_packets_follow_their_commands_parameters(self):
        run = self.steps("first second " * 100 + "first", PrintDispatchParameters=1, PrintTimestampPacketContents=1)
        pairs = re.findall(rf"^(?:Dispatch|Command): .*submit: (\d+), timestamp: (\d+), .*name: (\w+)\n{PACKET}$",
                           run.stdout, re.MULTILINE)
        self.assertEqual([(int(submit), name, int(start), int(end)) for submit, _, name, _, start, end in pairs],
                         [(r["submit"], r["name"], r["start_ns"], r["end_ns"]) for r in run.commands()])
        self.assertEqual([pair[1] for pair in pairs], [pair[3] for pair in pairs])

    def test_dispatch_parameters_and_local_sizes(self):
        run = self.steps("first second", PrintDispatchParameters=1, print_lws_sizes=1)
        for title in ("Dispatch:", "LWS:"):
            self.assertEqual([re.sub(r".*(global size.*)", r"\1", line) for line in self.printed(run, title)],
                             [f"{self.SIZES}, name: {name}" for name in ("first", "second")])
        self.assertEqual(self.printed(run, ("Command:", "Timestamp")), [])

    def test_each_submission_prints_its_device_and_queue(self):
        run = self.steps("first second", PrintDeviceAndEngineIdOnSubmission=1)
        device = next(record for record in run.records if record["type"] == "device")
        lines = self.printed(run, "Submission:")
        self.assertEqual(len(lines), 3)
        for submit, line in enumerate(lines):
            self.assertRegex(line, rf"^Submission: pid: {run.pid}, device: 0, queue: 0, submit: {submit}, "
                                   rf"api: {device['api']}, .*name: {re.escape(device['name'])}$")

    def test_builds_print_their_time(self):
        lines = self.printed(self.steps("first", PrintProgramBinaryProcessingTime=1), "Program binary:")
        self.assertEqual(len(lines), self.BUILDS)
        self.assertRegex(lines[0], rf"elapsed time: [1-9]\d* ns, call: {self.BUILD_CALL}")

    def test_print_file_is_appended_to_in_place_of_stdout(self):
        log = self.scratch / "lines.txt"
        log.write_text("kept\n")
        run = self.steps("first", PrintLWSSizes=1, print_file="lines.txt")
        self.assertEqual(self.printed(run, "LWS"), [])
        self.assertRegex(log.read_text(), r"^kept\nLWS: .*name: first\n$")

    def test_an_unwritable_print_file_is_said_once_and_costs_no_record(self):
        run = self.steps("first sleep=50 second", PrintLWSSizes=1, print_file="missing/lines.txt")
        self.assertEqual((len(re.findall("cannot print to .*missing/lines.txt", run.stderr)), len(run.commands("dispatch"))), (1, 2))
