"""Where `run` puts the trace, and what it leaves alone."""
import os
import shlex
import shutil
import signal
import time

import cli_support
import harness
from cli_support import OLD, work

FORMATS = ("t.gpustamp", "t.jsonl")


class Destination(cli_support.TestCase):
    def test_all_processes_give_one_trace_and_one_summary(self):
        script = f"{shlex.join(work('a', 30_000))} & {shlex.join(work('b', 30_000))}; wait; cd /; {shlex.join(work('a', 1))}"
        for trace in FORMATS:
            for _ in ("new", "existing"):
                run = self.gpustamp("run", "-o", trace, "--", "sh", "-c", script)
                self.assertEqual(self.names(trace), {"a": 30_001, "b": 30_000})
                self.assertEqual((run.stdout, run.stderr.count("gpustamp:")), ("", 1))
                self.assertRegex(run.stderr, f"(?s)60001 commands.*3 processes.*trace: {trace}\n")
        self.assertEqual(self.files(), list(FORMATS))

    def test_default_name_has_the_programs_name_and_pid(self):
        self.gpustamp("run", *work())
        [trace] = self.files()
        pid = harness.load_records(self.scratch / trace)[0]["pid"]
        self.assertEqual(trace, f"fake-work-{pid}.gpustamp")

    def test_patterns_expand(self):
        self.gpustamp("run", "--output=%e-%r.jsonl", *work(), env={"OMPI_COMM_WORLD_RANK": "3"})
        self.assertEqual(self.files(), ["fake-work-3.jsonl"])

    def test_without_o_nothing_is_overwritten(self):
        for trace in FORMATS:
            old = self.write(trace)
            run = self.gpustamp("run", *work(), env={"GPUSTAMP_OUTPUT": trace})
            [new] = self.scratch.glob(f"t.[0-9]*{old.suffix}")
            self.assertIn(f"trace: {new.name}\n", run.stderr)
            self.assertEqual((old.read_bytes(), self.names(new)), (OLD, {"kernel": 10}))
        self.assertEqual(len(self.files()), 4)

    def test_a_failure_without_data_changes_nothing(self):
        for trace in FORMATS:
            old = self.write(trace)
            for destination in (trace, "new-" + trace):
                self.assertIn("nothing was captured", self.gpustamp("run", "-o", destination, "false", status=1).stderr)
                self.gpustamp("run", "-o", destination, "./missing", status=127)
            self.assertEqual(old.read_bytes(), OLD)
        self.assertEqual(self.files(), list(FORMATS))

    def test_a_failure_with_data_replaces(self):
        for trace in FORMATS:
            self.write(trace)
            self.gpustamp("run", "-o", trace, "sh", "-c", '"$@"; exit 3', "sh", *work(), status=3)
            self.assertEqual(self.names(trace), {"kernel": 10})

    def test_success_without_data_leaves_an_empty_trace_only_with_o(self):
        self.assertIn("nothing was captured", self.gpustamp("run", "true").stderr)
        self.gpustamp("run", "true", env={"GPUSTAMP_OUTPUT": "t.jsonl"})
        self.assertEqual(self.files(), [])
        for trace in FORMATS:
            self.write(trace)
            for destination in (trace, "new-" + trace):
                self.gpustamp("run", "-o", destination, "true")
                self.assertEqual(harness.load_records(self.scratch / destination), [])
        self.assertEqual(len(self.files()), 4)

    def test_disable_is_named_as_the_reason(self):
        self.assertIn("GPUSTAMP_DISABLE", self.gpustamp("run", *work(), env={"GPUSTAMP_DISABLE": "1"}).stderr)

    def test_bad_destinations_are_refused_before_the_program_starts(self):
        (self.scratch / "folder.gpustamp").mkdir()
        for message, path in [("must end in", "t.txt"), ("must end in", ""), ("No such file", "missing/t.gpustamp"),
                              ("No such file", "missing/t.jsonl"), ("not a regular file", "folder.gpustamp")]:
            self.refused(message, "run", "-o", path, "touch", "started")
        self.refused("No such file", "run", "touch", "started", env={"GPUSTAMP_OUTPUT": "missing/t.jsonl"})

    def test_never_replaces_the_program_or_its_input(self):
        shutil.copy(cli_support.FAKE_WORK, self.scratch / "app.gpustamp")
        self.write("input.jsonl")
        self.refused("will not replace", "run", "-o", "app.gpustamp", "./app.gpustamp", "k", "1")
        self.refused("will not replace", "run", "-o", "app.gpustamp", "app.gpustamp", env={"PATH": self.scratch})
        self.refused("will not replace", "run", "-o", "input.jsonl", "cat", "./input.jsonl")

    def test_a_failed_conversion_keeps_the_native_file(self):
        old = self.write("t.jsonl")
        run = self.finish(self.start([harness.GPUSTAMP, "run", "-o", old, *work(count=2000)],
                                     preexec_fn=cli_support.limit_file_size))
        [kept] = self.scratch.glob("*.gpustamp")
        self.assertIn(f"kept in {kept.resolve()}", run.stderr)
        self.assertEqual((run.returncode, old.read_bytes(), self.names(kept)), (0, OLD, {"kernel": 2000}))

    def kill_everything(self, trace, has_arrived):
        launcher = self.start([harness.GPUSTAMP, "run", "-o", trace, *work("kernel", 10, "hold")])
        self.assertEqual(launcher.stdout.readline(), "ready\n")
        deadline = time.monotonic() + harness.TIMEOUT_S
        while not has_arrived() and time.monotonic() < deadline:
            time.sleep(0.01)
        os.killpg(launcher.pid, signal.SIGKILL)
        self.assert_status(self.finish(launcher), -signal.SIGKILL)

    def test_a_native_trace_survives_killing_everything(self):
        for trace in (self.scratch / "new.gpustamp", self.write("old.gpustamp")):
            self.kill_everything(trace, lambda trace=trace: trace.stat().st_size > len(OLD))
            self.assertEqual(self.names(trace), {"kernel": 10})

    def test_records_for_an_export_survive_killing_everything(self):
        self.kill_everything("t.jsonl", lambda: any(path.stat().st_size for path in self.scratch.iterdir()))
        [kept] = self.scratch.glob("t.jsonl.*.gpustamp")
        self.assertEqual(self.names(kept), {"kernel": 10})

    def test_later_processes_still_reach_a_replaced_trace(self):
        self.write("t.gpustamp")
        script = '"$@"; while grep -q "the old" t.gpustamp; do sleep 0.01; done; "$@"'
        self.gpustamp("run", "-o", "t.gpustamp", "sh", "-c", script, "sh", *work())
        self.assertEqual((self.names("t.gpustamp"), self.files()), ({"kernel": 20}, ["t.gpustamp"]))

    def test_nested_launchers_both_get_the_records(self):
        self.gpustamp("run", "-o", "outer.gpustamp", harness.GPUSTAMP, "run", "-o", "inner.jsonl", *work())
        self.assertEqual([self.names(trace) for trace in self.files()], [{"kernel": 10}] * 2)
