"""run --repeat, and the run ids that diff counts."""
import json
import signal
import subprocess
import sys

import harness

sys.path.append(str(harness.BUILD / "tests/cli"))
import cli_support
from cli_support import FAKE_WORK, work


class Repeat(cli_support.TestCase):
    def repeat(self, count, script, *options, trace="t.gpustamp", status=0):
        return self.gpustamp("run", "--repeat", count, *options, "-o", trace, "sh", "-c", script, status=status,
                             env={"WORK": FAKE_WORK, "COUNTERS": harness.program("fake-counters"), "GS": harness.GPUSTAMP})

    def compare(self, trace="t.gpustamp"):
        return json.loads(self.gpustamp("diff", trace, trace, "--json").stdout)

    def runs(self, trace="t.gpustamp"):
        return self.compare(trace)["before"]["runs"]

    def test_each_launch_is_a_run_with_all_its_processes(self):
        for trace in "t.gpustamp", "t.gpustamp", "t.jsonl":
            run = self.repeat(3, "echo ran; $WORK a 2; $WORK b 1", trace=trace)
            self.assertEqual((run.stdout, self.names(trace)), ("ran\n" * 3, {"a": 6, "b": 3}))
            self.assertNotIn("no setting", run.stderr)
        self.assertEqual((self.runs(), self.files()), (3, ["t.gpustamp", "t.jsonl"]))

    def test_joined_traces_keep_their_runs(self):
        self.write("cat.gpustamp", b"".join(self.record(name).read_bytes() for name in ("a.gpustamp", "b.gpustamp")))
        self.gpustamp("export", "a.gpustamp", "b.gpustamp", "-o", "export.gpustamp")
        self.assertEqual((self.runs("cat.gpustamp"), self.runs("export.gpustamp")), (2, 2))

    def test_without_the_launcher_the_variable_tells_runs_apart(self):
        for values, expected in (("", ""), 1), (("x", "y", "y"), 2):
            parts = [self.run_program(work(), harness.Route.AS_GIVEN, env={"GPUSTAMP_LAUNCHER_RUN": value},
                                      output=".gpustamp").trace.read_bytes() for value in values]
            self.write("t.gpustamp", b"".join(parts))
            self.assertEqual(self.runs(), expected)

    def test_inner_runs_are_part_of_the_outer_one(self):
        self.repeat(2, "$GS run --repeat 3 -o inner.gpustamp $WORK a 1")
        self.assertEqual((self.runs(), self.runs("inner.gpustamp"), self.names("t.gpustamp")), (2, 3, {"a": 6}))

    def test_a_run_that_fails_is_the_last_and_gives_the_status(self):
        for end, status in ("exit 3", 3), ("kill -ABRT $$", -signal.SIGABRT):
            run = self.repeat(5, f"ulimit -c 0; $WORK a 1; if rm seen; then {end}; fi; touch seen", status=status)
            self.assertIn("run 2 of 5 failed", run.stderr)
            self.assertEqual(self.runs(), 2)

    def test_a_program_without_gpu_work_runs_once(self):
        self.assertEqual(self.repeat(3, "echo ran").stdout, "ran\n")

    def test_an_interrupt_ends_the_series_even_if_the_program_exits_well(self):
        script = f"{FAKE_WORK} a 1; if rm seen; then trap 'exit 0' INT; echo ready; while :; do sleep 0.05; done; fi; touch seen"
        process = self.start([harness.GPUSTAMP, "run", "--repeat=5", "-o", "t.gpustamp", "sh", "-c", script],
                             preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.assertEqual(process.stdout.readline(), "ready\n")
        process.send_signal(signal.SIGINT)
        run = self.finish(process)
        self.assertIn("run 2 of 5 was interrupted", run.stderr)
        self.assertEqual((run.returncode, self.runs()), (0, 2))

    def test_a_file_on_stdin_is_rewound_and_a_pipe_is_mentioned(self):
        command = [harness.GPUSTAMP, "run", "--repeat=2", "-o", "t.gpustamp", "sh", "-c", f"cat; {FAKE_WORK} a 1"]
        with self.write("input", b"skip;data;").open("rb", buffering=0) as file:
            file.seek(5)
            self.assertEqual(self.finish(self.start(command, stdin=file)).stdout, "data;data;")
        self.assertIn("stdin is a pipe", self.finish(self.start(command, stdin=subprocess.PIPE)).stderr)

    def test_each_run_is_replayed(self):
        run = self.repeat(3, "echo ran; exec $COUNTERS 2 5", "--replay")
        run.records = harness.load_records(self.scratch / "t.gpustamp")
        self.assertEqual((run.stdout, self.runs(), self.files()), ("ran\n" * 6, 3, ["t.gpustamp"]))
        self.assertEqual([sorted(record["counters"]) for record in run.commands()], [["level", "pass 0", "pass 1"]] * 30)

    def test_bad_counts(self):
        for count in "0", "-1", "", "2x", "10001", "9" * 30:
            self.refused("--repeat takes a number", "run", "--repeat", count, *work())

    def test_real_drivers(self):
        for api in "vulkan", "opencl":
            if api == "opencl":
                self.require_opencl_times()
            self.gpustamp("run", "--repeat=2", "-o", "t.gpustamp", harness.program(f"diff-{api}"), 10, 10)
            result = self.compare()
            self.assertEqual((result["outcome"], result["after"]["runs"]), ("pass", 2))
            self.assertEqual([(row["after"]["calls"], row["change_percent"]) for row in result["kernels"]], [(30, 0)] * 6)
