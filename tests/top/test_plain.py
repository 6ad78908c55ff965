"""`gpustamp top` without a terminal: its figures, its two forms, and when it ends."""
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import harness
import traces
from top_support import FAKE_WORK, MS, row, until

BOOT = Path("/proc/sys/kernel/random/boot_id").read_text().strip()


def steady(trace, name, start, count, **fields):
    """Every 10 ms, a command of 5 ms."""
    for i in range(count):
        trace.command(name, start + i * 10 * MS + 5 * MS, 5 * MS, **fields)
    return trace


class Case(harness.TestCase):
    def old(self, trace, name="a.gpustamp"):
        path = trace.write(self.scratch / name)
        os.utime(path, (0, 0))
        return path

    def snapshot(self, trace, *options):
        text = self.gpustamp("top", *options, self.old(trace)).stdout
        self.assertEqual(text.count("a.gpustamp: "), 1, text)
        return text

    def start(self, *arguments):
        """Returns the process, and a function that waits for its output to match."""
        log = self.scratch / "log"
        with log.open("w") as out:
            process = subprocess.Popen([harness.GPUSTAMP, "top", *arguments], stdin=subprocess.DEVNULL, stdout=out,
                                       stderr=out, cwd=self.scratch, env=harness.clean_environment())
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process, lambda pattern: until(lambda: re.search(pattern, log.read_text(), re.M), log.read_text).string


class Figures(Case):
    def test_recent_and_total(self):
        trace = steady(traces.Trace().process(), "early", 1000 * MS, 600)
        text = self.snapshot(steady(trace, "late", 7000 * MS, 200).end())
        self.assertIn("finished, 800 commands in 8.00 s, 4.00 s of device time\n100 dispatches/s", text)
        self.assertEqual(row(text, "late")[:7], ["dispatch", "100.0%", "500 ms", "100", "200", "1.00 s", "25.0%"])
        self.assertEqual(row(text, "early")[:7], ["dispatch", "0.0%", "0 ns", "0", "600", "3.00 s", "75.0%"])
        self.assertLess(text.index("early"), text.index("late"))
        text = self.snapshot(trace, "--sort", "Recent")
        self.assertLess(text.index("late"), text.index("early"))

    def test_busy_is_a_union_for_each_queue(self):
        trace = traces.Trace().process()
        for name in "abc":
            trace.command(name, 1000 * MS, 1000 * MS)
        trace.command("d", 1000 * MS, 250 * MS, queue=1).command("all", 1000 * MS, 1000 * MS, queue=1, kind="batch")
        text = self.snapshot(trace.end())
        self.assertEqual(row(text, "0.0 Test GPU")[0], "100.0%")
        self.assertEqual(row(text, "0.1 Test GPU")[0], "25.0%")
        self.assertNotIn("\nall ", text)

    def test_frames(self):
        trace = traces.Trace().process()
        for i in range(600):
            trace.command("draw", 1000 * MS + i * 10 * MS, MS, kind="draw", frame=i // 2)
        self.assertRegex(self.snapshot(trace.end()), r"\n0 dispatches/s, (100|99\.\d|101) commands/s, 50 frames/s")

    def test_counters(self):
        trace = traces.Trace().process().record("counter", name="read", unit="bytes")
        trace.record("counter", name="clock", unit="hertz")
        trace.command("k", 1000 * MS, 4000 * MS, counters={"invocations": 8000, "broken": float("nan")})
        for i in range(400):
            trace.sample(1000 * MS + i * 10 * MS, 10 * MS, {"read": 30_000}, {"clock": 10**9 if i < 100 else 2 * 10**9})
        text = self.snapshot(trace.end())
        self.assertEqual(row(text, "invocations"), ["2.00 k/s", "8.00 k", "commands"])
        self.assertEqual(row(text, "read"), ["3.00 MB/s", "12.0 MB", "test, device 0"])
        self.assertEqual(row(text, "clock")[:2], ["2.00 GHz", "mean 1.75 GHz"])
        self.assertNotIn("broken", text)

    def test_two_processes_that_sample_one_device_are_not_added(self):
        trace = traces.Trace()
        for pid in 1, 2:
            trace.process(pid=pid).sample(MS, 1000 * MS, {"joules": 50}).end()
        self.assertEqual(re.findall(r"joules +(\S+)", self.snapshot(trace)), ["50/s", "50/s"])

    def test_losses(self):
        trace = traces.Trace().process().command("k", MS, unmeasured="no clock").record("loss", count=7, reason="full")
        self.assertIn("1 unmeasured, 7 lost\n7 lost: full\n1 unmeasured: no clock\n1 of 1 processes did not",
                      self.snapshot(trace))

    def test_a_queue_has_its_debug_name(self):
        trace = traces.Trace().process().record("object", object_type="queue", handle=9, name="upload")
        trace.record("queue", queue=0, handle=9, name="transfer").command("k", MS, MS)
        self.assertIn("\n0.0 upload, Test GPU", self.snapshot(trace.end()))

    def test_an_instant_has_no_rate(self):
        self.assertIn("\n0 dispatches/s", self.snapshot(traces.Trace().process().command("k", MS, unmeasured="why").end()))

    def test_two_boots_share_a_timeline(self):
        trace = steady(traces.Trace().process(boot_id="a"), "here", 1000 * MS, 400).end()
        trace.process(boot_id="b", wall_offset_ns=traces.WALL_OFFSET_NS - 10**15)
        text = self.snapshot(steady(trace, "there", 10**15 + 1000 * MS, 400).end())
        self.assertEqual([row(text, name)[1] for name in ("here", "there")], ["50.0%", "50.0%"])

    def test_absurd_times_and_names(self):
        trace = traces.Trace().process()
        for start in 0, 2**62, 3 * 2**62 - 1, 3 * 2**62, 2**64 - 1, 5:
            for duration in 0, 1, 2**63, 2**64 - 1:
                trace.command("\x1b]0;x\x07\n", start, duration, frame=duration, counters={"\x1b[2J": 1e308})
                trace.sample(start, duration, {"s": -5}, {"m": 1.5})
        text = self.snapshot(trace.end())
        self.assertIn(r"\x1b]0;x\x07\x0a", text)
        self.assertNotRegex(text, "[\x00-\x09\x1b]")
        self.assertLessEqual(max(map(float, re.findall(r"([\d.]+)%", text))), 100)

    def test_chunks_behind_a_torn_one(self):
        torn = self.old(steady(traces.Trace().process(), "torn", MS, 300)).read_bytes()[:200]
        whole = self.old(traces.Trace().process().command("whole", MS, MS).end())
        whole.write_bytes(torn + whole.read_bytes())
        os.utime(whole, (0, 0))
        text = self.gpustamp("top", whole).stdout
        self.assertIn("200 bytes of the trace are torn", text)
        self.assertEqual(row(text, "whole")[4], "1")

    def test_a_pipe(self):
        path = self.old(steady(traces.Trace().process(), "k", MS, 5).end())
        run = harness.execute(["sh", "-c", 'cat "$1" | "$0" top /dev/stdin', harness.GPUSTAMP, path])
        self.assertIn("finished, 5 commands", run.stdout)


class Following(Case):
    def append(self, trace):
        with (self.scratch / "a.gpustamp").open("ab") as file:
            file.write(trace.write(self.scratch / "part.gpustamp").read_bytes())

    def test_it_follows_until_the_process_ends_and_idleness_shows(self):
        def ours():
            return traces.Trace().process(id=1, pid=os.getpid(), boot_id=BOOT,
                                          boot_offset_ns=time.clock_gettime_ns(time.CLOCK_BOOTTIME) - time.monotonic_ns())
        self.append(ours().command("first", time.monotonic_ns(), MS))
        process, expect = self.start("a.gpustamp")
        expect(r"live, 1 command in .*\n0 dispatches/s")
        self.append(ours().command("second", time.monotonic_ns(), MS).end())
        self.assertEqual(process.wait(harness.TIMEOUT_S), 0)
        expect("finished, 2 commands")

    def test_another_boot_is_not_compared_with_our_clock(self):
        for start in MS, time.monotonic_ns() + 10**16:
            path = steady(traces.Trace().process(boot_id="other"), "k", start, 300).write(self.scratch / "a.gpustamp")
            os.utime(path, (time.time() + 3600,) * 2)
            process, expect = self.start(path)
            expect(r"\Aa.gpustamp: live, 300 commands in \d\.\d\d s.*\n(\d\d|100)\S* dispatches/s")
            process.terminate()
            process.wait()

    def test_a_killed_writer_ends_it(self):
        with subprocess.Popen([FAKE_WORK, "k", "3", "hold"], stdout=subprocess.PIPE, cwd=self.scratch,
                              env=harness.clean_environment() | {"GPUSTAMP_OUTPUT": "a.gpustamp"}) as writer:
            try:
                writer.stdout.readline()
                until((self.scratch / "a.gpustamp").exists)
                process, expect = self.start("a.gpustamp")
                expect("live, 3 commands")
            finally:
                writer.kill()
            self.assertEqual(process.wait(harness.TIMEOUT_S), 0)
        expect("did not reach a normal exit")


class Launching(Case):
    def test_streams_status_trace_and_summary_are_those_of_run(self):
        run = self.gpustamp("top", "-o", "a.jsonl", "--", "sh", "-c", f"echo out; {FAKE_WORK} k 4; exit 3", status=3)
        self.assertEqual(run.stdout, "out\n")
        self.assertRegex(run.stderr, r"(?s)sh: finished, 4 commands.*gpustamp: 4 commands.*trace: a.jsonl\n\Z")
        self.assertEqual(sum(r["type"] == "command" for r in harness.load_records(self.scratch / "a.jsonl")), 4)
        self.gpustamp("top", "--", "sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)
        self.assertIn("cannot run", self.gpustamp("top", "--", "./absent", status=127).stderr)

    def test_signals_reach_the_program(self):
        process, expect = self.start("--", FAKE_WORK, "k", "2", "hold")
        expect("(?s)(?=.*ready).*live, 2 commands")
        process.terminate()
        self.assertEqual(process.wait(harness.TIMEOUT_S), 5)

    def test_sampling_is_on_unless_a_setting_says_otherwise(self):
        def rate(*options, env=None):
            text = self.gpustamp("top", *options, "--", harness.GPUSTAMP, "settings", env=env).stdout
            return re.search(r"^sample\W+(\d+)", text, re.M)[1]
        (self.scratch / "settings.yaml").write_text("sample: 7\n")
        self.assertEqual([rate(), rate("--sample", "0"), rate(env={"GPUSTAMP_SAMPLE": "0"}),
                          rate(env={"GPUSTAMP_CONFIG": "settings.yaml"})], ["100", "0", "0", "7"])

    def test_the_programs_own_sample_setting_beats_the_default(self):
        def is_sampled(*steps):
            self.gpustamp("top", "-o", "out.jsonl", "--", harness.program("layer-settings"), *steps, "work")
            return '"type":"sample"' in (self.scratch / "out.jsonl").read_text()
        if not harness.driver_name("vulkan").startswith(("llvmpipe", "SwiftShader")):
            self.skipTest("only a CPU device is sure to have a source of samples")
        self.assertEqual([is_sampled(), is_sampled("u32", "sample", "1", "0")], [True, False])

    def test_confusions_are_explained(self):
        self.old(traces.Trace().process().end())
        traces.Trace().process().end().write(self.scratch / "a.jsonl")
        (self.scratch / "notes").write_text("hi")
        (self.scratch / "empty.gpustamp").touch()
        os.utime(self.scratch / "empty.gpustamp", (0, 0))
        for words, message in [("", "needs a trace, or -- and a program"), ("ls -l", "write `gpustamp top -- ls`"),
                               ("-- a.gpustamp", "write `gpustamp top a.gpustamp`"), ("a.gpustamp b", "one trace"),
                               ("--isolate=1 a.gpustamp", "settings are for a program"), ("a.jsonl", "is an export"),
                               ("notes", "not a gpustamp trace"), ("b.gpustamp", "No such file"), (".", "directory"),
                               ("empty.gpustamp", "is empty"), ("--sort size a.gpustamp", "--sort takes recent")]:
            with self.subTest(words):
                run = self.gpustamp("top", *words.split(), status=2)
                self.assertRegex(run.stderr, f"^gpustamp: .*{message}.*\n\\Z")
                self.assertEqual(run.stdout, "")
