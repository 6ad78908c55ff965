"""report and export."""
import json
import signal
import subprocess
import time

import cli_support
import harness
from cli_support import DATA, OLD


class Report(cli_support.TestCase):
    def report(self, *traces):
        return json.loads(self.gpustamp("report", *traces, "--json").stdout)

    def test_figures_over_several_traces(self):
        report = self.report(self.record("a.gpustamp", "short", 10), self.record("b.gpustamp", "long", 1000))
        self.assertEqual((report["commands"], report["total_ns"], report["processes"]), (1010, 500_555_000, 2))
        self.assertEqual([row["name"] for row in report["rows"]], ["long", "short"])
        row = report["rows"][0]
        self.assertEqual([row[key] for key in ("count", "total_ns", "mean_ns", "max_ns")],
                         [1000, 500_500_000, 500_500, 1_000_000])
        self.assertAlmostEqual(row["share"], 500_500 / 500_555, places=5)
        self.assertAlmostEqual(row["median_ns"], 500_000, delta=5000)
        self.assertAlmostEqual(row["p99_ns"], 990_000, delta=9900)

    def test_table_goes_to_stdout_with_names_as_text(self):
        run = self.gpustamp("report", self.record("a.gpustamp", "\x1b[2Jname", 4))
        self.assertRegex(run.stdout, r"\nname +count +total +share +mean +median +p99 +max\n"
                                     r"\\x1b\[2Jname +4 +10.0 us +100.0% +2.50 us +2.0\d us +4.00 us +4.00 us\n")
        self.assertEqual(run.stderr, "")

    def test_gaps_are_reported(self):
        report = self.report(DATA / "version-1.gpustamp")
        self.assertEqual(report["unmeasured"], [{"reason": "still pending at exit", "count": 1}])
        self.assertEqual(report["lost"], [{"reason": "out of memory", "count": 7}])
        self.assertEqual(report["unfinished_processes"], 1)
        self.assertNotIn("total_ns", report["rows"][-1])

    def test_concatenated_traces_through_a_pipe(self):
        self.record("a.gpustamp")
        self.record("b.gpustamp")
        run = harness.execute(["sh", "-c", 'cat *.gpustamp | "$0" report --json /dev/stdin', harness.GPUSTAMP],
                              cwd=self.scratch)
        self.assertEqual(json.loads(run.stdout)["commands"], 20)

    def test_a_failed_write_is_an_error(self):
        with open("/dev/full", "w", encoding="utf-8") as full:
            run = self.finish(self.start([harness.GPUSTAMP, "report", DATA / "version-1.gpustamp"], stdout=full))
        self.assert_status(run, 2)
        self.assertIn("cannot write to stdout", run.stderr)


class BadInput(cli_support.TestCase):
    def test_each_kind_has_its_own_message_and_keeps_the_old_export(self):
        good = DATA / "version-1.gpustamp"
        self.write("out.jsonl")
        for message, path in [
            ("No such file", "missing.gpustamp"),
            ("Is a directory", self.temporary),
            ("is empty", self.write("empty.gpustamp", b"")),
            ("is not a gpustamp trace", harness.GPUSTAMP),
            ("is an export", DATA / "version-1.jsonl"),
            ("is an export", self.write("renamed", (DATA / "version-1.jsonl").read_bytes())),
            ("version 2, newer", DATA / "version-2.gpustamp"),
            ("no whole chunk", self.write("stub.gpustamp", good.read_bytes()[:40])),
        ]:
            with self.subTest(path):
                self.refused(message, "report", good, path)
                self.refused(message, "export", good, path, "-o", "out.jsonl")

    def test_a_torn_trace_gives_its_whole_chunks_and_says_so(self):
        self.write("torn.gpustamp", (DATA / "version-1.gpustamp").read_bytes()[:-1])
        run = self.gpustamp("report", "--json", "torn.gpustamp")
        self.assertIn("torn", run.stderr)
        self.assertEqual(json.loads(run.stdout)["commands"], 4)
        self.assertGreater(json.loads(run.stdout)["damaged_bytes"], 0)
        self.assertIn("torn", self.gpustamp("export", "torn.gpustamp", "-o", "a.jsonl").stderr)
        self.assertEqual(harness.load_records(self.scratch / "a.jsonl"),
                         harness.load_records(DATA / "version-1.jsonl")[:11])


class Export(cli_support.TestCase):
    def test_version_1_still_opens(self):
        # Later releases may add keys, but not change or drop one.
        for name in ("version-1", "version-1-counters"):
            expected = harness.load_records(DATA / f"{name}.jsonl")
            self.gpustamp("export", DATA / f"{name}.gpustamp", "-o", "copy.gpustamp")
            for trace in (DATA / f"{name}.gpustamp", self.scratch / "copy.gpustamp"):
                self.assertEqual([{key: record.get(key) for key in old}
                                  for record, old in zip(harness.load_records(trace), expected, strict=True)], expected)

    def test_merges(self):
        traces = [self.record("a.gpustamp", "a", 30_000), self.record("b.gpustamp", "b", 2)]
        for merged in ("all.gpustamp", "all.JSONL"):
            self.gpustamp("export", "-o", merged, *traces)
        self.assertEqual(self.names("all.gpustamp"), {"a": 30_000, "b": 2})
        self.assertEqual(self.names((self.scratch / "all.JSONL").rename(self.scratch / "all.jsonl")), {"a": 30_000, "b": 2})

    def test_replaces_through_a_link_and_keeps_permissions(self):
        self.write("real").chmod(0o640)
        (self.scratch / "link.jsonl").symlink_to("real")
        self.gpustamp("export", self.record("a.gpustamp"), "-o", "link.jsonl")
        self.assertTrue((self.scratch / "link.jsonl").is_symlink())
        self.assertEqual((self.scratch / "real").stat().st_mode & 0o777, 0o640)
        self.assertEqual(self.names("link.jsonl"), {"kernel": 10})
        self.assertEqual(self.files(), ["a.gpustamp", "link.jsonl", "real"])

    def test_never_replaces_an_input(self):
        trace = self.record("a.gpustamp")
        (self.scratch / "soft.jsonl").symlink_to(trace)
        (self.scratch / "hard.jsonl").hardlink_to(trace)
        for alias in ("./a.gpustamp", "soft.jsonl", "hard.jsonl"):
            self.refused("is the input", "export", DATA / "version-1.gpustamp", trace, "-o", alias)

    def test_bad_destinations(self):
        (self.scratch / "folder.jsonl").mkdir()
        for message, path in [("must end in", "a.txt"), ("No such file", "missing/a.jsonl"),
                              ("not a regular file", "folder.jsonl"), ("too long", "x" * 300 + ".jsonl")]:
            self.refused(message, "export", DATA / "version-1.gpustamp", "-o", path)

    def test_a_failed_write_keeps_the_old_file(self):
        old = self.write("out.jsonl")
        command = [harness.GPUSTAMP, "export", self.record("a.gpustamp", count=2000), "-o", old]
        run = self.finish(self.start(command, preexec_fn=cli_support.limit_file_size))
        self.assert_status(run, 2)
        self.assertIn("File too large", run.stderr)
        self.assertEqual((old.read_bytes(), self.files()), (OLD, ["a.gpustamp", "out.jsonl"]))

    def test_an_interruption_keeps_the_old_file(self):
        old = self.write("out.jsonl")
        process = self.start([harness.GPUSTAMP, "export", "/dev/stdin", "-o", old], stdin=subprocess.PIPE)
        while len(self.files()) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        self.assertEqual(process.wait(harness.TIMEOUT_S), -signal.SIGTERM)
        self.assertEqual((old.read_bytes(), self.files()), (OLD, ["out.jsonl"]))
