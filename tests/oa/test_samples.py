"""The trace that `oa -o` writes, alone and beside dispatches."""
import csv
import json

import harness
import traces
from oa_recordings import BUFFER_LOST, START_NS, TIGER_LAKE, Recording, gen6_report, record

MS_TICKS = 19200


class Samples(harness.TestCase):
    def convert(self, recording, *options, name="oa.gpustamp"):
        recording.write(self.scratch / "in")
        self.gpustamp("oa", "in", "-o", name, *options)
        return self.scratch / name

    def records(self, path, kind):
        return [line for line in harness.load_records(path) if line["type"] == kind]

    def test_times_follow_the_correlations_through_drift_and_wraps(self):
        recording = Recording(**TIGER_LAKE, first_tick=2**36 - 10**6, drift=1.0005).start()
        ends = []
        for _ in range(300):
            ends += [recording.run(1, 500 * MS_TICKS).host_ns() for _ in range(2)]
            recording.correlate()
        trace = self.convert(recording, "--all")
        samples = self.records(trace, "sample")
        self.assertEqual(len(samples), len(ends))
        self.assertLessEqual(max(abs(sample["end_ns"] - end) for sample, end in zip(samples, ends)), 2)
        self.assertEqual([sample["start_ns"] for sample in samples[1:]], [sample["end_ns"] for sample in samples[:-1]])
        self.assertEqual({key: sum(sample["counters"][key] for sample in samples) for key in recording.totals},
                         recording.totals)
        self.assertEqual(self.records(trace, "device")[0]["vendor_id"], 0x8086)
        self.assertEqual({(line["name"], line["scope"]) for line in self.records(trace, "counter")},
                         {(name, "device") for name in samples[0]["counters"]})

    def test_reports_before_the_first_correlation(self):
        recording = Recording(**TIGER_LAKE).report().run(10, MS_TICKS).stop()
        self.assertAlmostEqual(self.records(self.convert(recording), "sample")[0]["start_ns"], START_NS, delta=2)

    def test_dense_reports_are_joined(self):
        recording = Recording(**TIGER_LAKE).start().run(2050, 96).stop()
        for options, count in (((), 21), (("--interval-us", "5"), 2050)):
            samples = self.records(self.convert(recording, *options), "sample")
            self.assertEqual(len(samples), count)
            self.assertEqual(sum(sample["counters"]["A4"] for sample in samples), recording.totals["A4"])

    def test_no_sample_spans_a_lost_buffer(self):
        recording = Recording(**TIGER_LAKE).start().run(3, 96).add(record(BUFFER_LOST))
        trace = self.convert(recording.advance(7 * MS_TICKS, counted=False).report().run(3, 96).stop())
        before, after = self.records(trace, "sample")
        self.assertAlmostEqual(after["start_ns"] - before["end_ns"], 7 * 10**6, delta=2)
        self.assertEqual([loss["count"] for loss in self.records(trace, "loss")], [1])

    def test_every_format(self):
        recording = Recording(**TIGER_LAKE).start().run(5, MS_TICKS).stop()
        for extension in ("gpustamp", "jsonl", "json", "pftrace"):
            self.assertIn(b"eu_active_percent", self.convert(recording, name=f"oa.{extension}").read_bytes())

    def test_csv_has_a_row_for_each_sample(self):
        recording = Recording(**TIGER_LAKE).start().run(2, MS_TICKS)
        recording.now += MS_TICKS  # with the GPU's clock stopped, so the shares divide by zero
        recording.report().stop()
        with self.convert(recording, name="oa.csv").open(newline="") as lines:
            rows = [{key: json.loads(cell) for key, cell in row.items() if cell} for row in csv.DictReader(lines)]
        self.assertEqual(rows, [{"start_ns": line["start_ns"], "end_ns": line["end_ns"], **line["counters"]}
                                for line in self.records(self.convert(recording), "sample")])
        self.assertEqual(["gpu_busy_percent" in row for row in rows], [True, True, False])

    def test_a_failure_keeps_the_old_file(self):
        (self.scratch / "old.jsonl").write_text("old")
        (self.scratch / "in").write_bytes(Recording(**TIGER_LAKE).report_bytes() * 2)
        self.assertIn("--timestamp-hz", self.gpustamp("oa", "in", "--layout", "gen8", "-o", "old.jsonl", status=2).stderr)
        self.assertIn("will not replace", self.gpustamp("oa", "old.jsonl", "-o", "old.jsonl", status=2).stderr)
        self.assertEqual((self.scratch / "old.jsonl").read_text(), "old")
        self.assertEqual(len(list(self.scratch.iterdir())), 2)

    def dispatches(self, name="app.gpustamp", start=START_NS, **process):
        trace = traces.Trace().process(device=None, boot_id=name, **process)
        trace.record("device", device=0, api="opencl", name="Iris Xe", vendor_id=0x8086)
        trace.command("light", start + 10**6, 48 * 10**6).command("heavy", start + 51 * 10**6, 48 * 10**6)
        return trace.end().write(self.scratch / name)

    def two_phases(self):
        return self.convert(Recording(**TIGER_LAKE).start().run(50, MS_TICKS, 0.25).run(50, MS_TICKS, 0.75).stop())

    def lead_ns(self, merged):
        """From the first sample to the dispatch that it was recorded with."""
        command = next(line for line in self.records(merged, "command") if line["pid"] == 100)
        return command["start_ns"] - self.records(merged, "sample")[0]["start_ns"]

    def test_merging_shifts_nothing(self):
        alone = self.records(self.two_phases(), "sample")
        run = self.gpustamp("export", "oa.gpustamp", self.dispatches(), "-o", "both.jsonl")
        self.assertEqual(run.stderr, "")
        self.assertEqual(self.records(self.scratch / "both.jsonl", "sample"), alone)
        self.assertEqual(self.records(self.scratch / "both.jsonl", "command")[0]["start_ns"], START_NS + 10**6)
        offsets = [line["wall_offset_ns"] for line in self.records(self.scratch / "both.jsonl", "process")]
        self.assertEqual(set(offsets), {traces.WALL_OFFSET_NS})

    def test_report_gives_each_kernel_its_samples(self):
        report = json.loads(self.gpustamp("report", self.dispatches(), self.two_phases(), "--json").stdout)
        self.assertEqual({row["name"]: round(row["sampled"]["gpu_busy_percent"]["value"], 3) for row in report["rows"]},
                         {"light": 25, "heavy": 75})
        self.assertEqual((report["clocks"], report["unfinished_processes"]), (1, 0))

    def test_samples_move_with_their_host_among_others(self):
        self.gpustamp("export", self.two_phases(), self.dispatches(), "-o", "pair.gpustamp")
        others = [self.dispatches(f"{host}.gpustamp", START_NS + seconds * 10**9, host=host, pid=7,
                                  wall_offset_ns=traces.WALL_OFFSET_NS - seconds * 10**9)
                  for host, seconds in (("beta", 900), ("gamma", 2000))]
        self.gpustamp("export", "app.gpustamp", "oa.gpustamp", others[0], "-o", "three.gpustamp")
        self.gpustamp("export", "three.gpustamp", others[1], "-o", "four.gpustamp")
        for merged in ("three.gpustamp", "four.gpustamp"):
            self.assertEqual(self.lead_ns(self.scratch / merged), self.lead_ns(self.scratch / "pair.gpustamp"))
        self.assertGreater(self.records(self.scratch / "four.gpustamp", "sample")[0]["start_ns"], START_NS + 10**12)

    def test_a_stream_without_correlation_keeps_to_itself(self):
        (self.scratch / "in").write_bytes(b"".join(gen6_report(999 + 12500 * i, [i] * 29) for i in range(4)))
        self.assertIn("no clock correlation", self.gpustamp("oa", "in", "--layout", "gen6", "-o", "oa.gpustamp").stderr)
        run = self.gpustamp("export", self.dispatches(), "oa.gpustamp", "-o", "both.jsonl")
        self.assertIn("no clock correlation", run.stderr)
        merged = self.scratch / "both.jsonl"
        self.assertEqual([line["start_ns"] for line in self.records(merged, "sample")], [0, 10**6, 2 * 10**6])
        self.assertEqual(self.records(merged, "command")[0]["start_ns"], START_NS + 10**6)
        self.assertFalse(self.records(self.scratch / "oa.gpustamp", "device")[0].get("vendor_id"))
