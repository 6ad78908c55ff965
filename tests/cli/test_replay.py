"""run --replay merges each pass's counters into the right commands, or says why it does not."""
import json
import signal

import cli_support
import harness

FAKE = harness.program("fake-counters")


def expected(record, passes, seed=0):
    number = record["submit"]
    return {"level": number} | {f"pass {p}": seed + 1000000 * p + 1000 * record["queue"] + number for p in passes}


class Replay(cli_support.TestCase):
    def replay(self, script, trace="t.gpustamp", status=0):
        run = self.gpustamp("run", "--replay", "-o", trace, "sh", "-c", script,
                            env={"FAKE": FAKE}, status=status)
        run.records = harness.load_records(self.scratch / trace)
        return run

    def assert_merged(self, run, count, passes):
        self.assertEqual(len(run.commands()), count, run.stderr)
        for record in run.commands():
            self.assertEqual(record["counters"], expected(record, passes))

    def test_every_value_reaches_its_command_in_any_destination(self):
        for trace in "t.gpustamp", "t.gpustamp", "t.jsonl":
            run = self.replay("echo ran; exec $FAKE 3 5000", trace)
            self.assertEqual(run.stdout, "ran\n" * 3)
            self.assert_merged(run, 10000, range(3))
            self.assertNotRegex(run.stderr, "rotated|diverged| over ")
        self.assertEqual(self.files(), ["t.gpustamp", "t.jsonl"])

    def test_only_when_asked(self):
        run = self.gpustamp("run", "sh", "-c", f"echo ran; {FAKE} 3 6")
        self.assertEqual(run.stdout, "ran\n")
        self.assertRegex(run.stderr, "(?s)3 passes, which were rotated.*--replay")
        self.assertNotIn("rotated", self.gpustamp("run", "--counter-pass", "1", FAKE, "3", "6").stderr)

    def test_one_pass_or_no_counters_need_one_run(self):
        self.assertEqual(self.replay("echo ran; $FAKE 1 2").stdout, "ran\n")
        run = self.replay(f"echo ran; {cli_support.FAKE_WORK} kernel 2")
        self.assertEqual((run.stdout, len(run.commands())), ("ran\n", 2))
        self.assertIn("nothing to replay", run.stderr)

    def test_a_run_that_diverges_is_flagged_and_left_out(self):
        for other, why in (("$FAKE 3 5", "number of its commands"), ("true", "number of its commands"),
                           ("$FAKE 3 4 other", "name, size or order"), ("$FAKE 3 4 kernel 2", "name, size or order"),
                           ("$FAKE 3 2; $FAKE 3 2", "name, size or order"), ("$FAKE 3 4; exit 3", "exit status"),
                           ("$FAKE 3 4; echo torn >> $GPUSTAMP_LAUNCHER_TRACE", "lost records")):
            with self.subTest(other):
                run = self.replay(f"if [ $GPUSTAMP_COUNTER_PASS = 1 ]; then {other}; else $FAKE 3 4; fi")
                self.assert_merged(run, 8, (0, 2))
                self.assertRegex(run.stderr, f"pass 1 diverged: .*{why}")
                report = json.loads(self.gpustamp("report", "--json", "t.gpustamp").stdout)
                self.assertRegex(report["lost"][0]["reason"], f"pass 1 diverged: .*{why}")

    def test_twin_processes_are_matched_in_the_order_of_their_start(self):
        # In the second run the first twin does its work last.
        run = self.replay("""if [ $GPUSTAMP_COUNTER_PASS = 0 ]; then $FAKE 2 3 k 1 100; $FAKE 2 3 k 1 200; else
                             mkfifo turn; (read x < turn; exec $FAKE 2 3 k 1 100) &
                             $FAKE 2 3 k 1 200; echo > turn; wait; fi""")
        self.assertEqual(len(run.commands()), 12)
        for record in run.commands():
            self.assertEqual(record["counters"]["pass 1"], record["counters"]["pass 0"] + 1000000)

    def test_a_failure_that_repeats_is_merged_and_passed_on(self):
        self.assert_merged(self.replay("$FAKE 2 3; exit 7", status=7), 6, range(2))

    def test_every_run_gets_the_same_input_and_signal_mask(self):
        with self.write("input", b"text\n").open() as stdin:
            run = self.finish(self.start([harness.GPUSTAMP, "run", "--replay", "sh", "-c",
                                          f"cat; {FAKE} 2 1; exec grep SigBlk /proc/self/status"], stdin=stdin))
        lines = run.stdout.splitlines()
        self.assertEqual((lines[0], lines[:2]), ("text", lines[2:]))

    def test_an_interruption_ends_the_runs_and_keeps_what_they_gave(self):
        for stopped, runs, passes in (0, 1, [0]), (2, 3, [0, 1]):
            run = self.replay(f"echo ran; $FAKE 4 3; if [ $GPUSTAMP_COUNTER_PASS = {stopped} ]; then "
                              "kill $PPID; exec sleep 60; fi", status=-signal.SIGTERM)
            self.assertEqual(run.stdout, "ran\n" * runs)
            self.assert_merged(run, 6, passes)
            self.assertEqual(self.files(), ["t.gpustamp"])

    def test_a_chosen_pass_is_refused(self):
        self.refused("cannot go with --counter-pass", "run", "--replay", "--counter-pass", "1", FAKE, "2", "1")
