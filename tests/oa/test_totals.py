"""What `oa` adds up, and what it says of streams that it cannot."""
import json
import random
import re
import struct

import harness
from oa_recordings import (BUFFER_LOST, KABY_LAKE, REPORT_LOST, SAMPLE, TIGER_LAKE, TOPOLOGY, Recording, gen6_report,
                           record)


class OaCase(harness.TestCase):
    def decode(self, content, *options, status=0):
        (self.scratch / "in").write_bytes(content)
        run = self.gpustamp("oa", "in", "--json", *options, status=status)
        self.said = run.stderr
        return json.loads(run.stdout) if status == 0 else self.assertEqual(run.stdout, "")

    def refused(self, content, words, *options):
        self.decode(content, *options, status=2)
        self.assertIn(words, self.said)


class Totals(OaCase):
    def test_gen6_with_and_without_the_kernels_headers(self):
        generator = random.Random(6)
        rows = [[generator.randrange(2**32) for _ in range(29)]]
        for _ in range(50):
            rows.append([value + generator.randrange(2**32) for value in rows[-1]])
        reports = [gen6_report(2**32 - 9 + 1000 * i, row) for i, row in enumerate(rows)]
        for stream in (reports, [record(SAMPLE, report) for report in reports]):
            result = self.decode(b"".join(stream), "--layout", "gen6")
            self.assertEqual(result["reports"], 51)
            self.assertEqual(result["totals"], {f"A{i}": rows[-1][i] - rows[0][i] for i in range(29)})
            self.assertEqual(result["duration_ns"], 50 * 1000 * 80)
            self.assertEqual((len(set(result["names"].values())), result["names"]["A26"]), (29, "GPU busy"))
            self.assertEqual(self.said, "")

    def test_counters_that_wrap_many_times_at_32_and_40_bits(self):
        recording = Recording(**TIGER_LAKE, first_tick=2**36 - 5000).start().run(400, 38_400_000).stop()
        self.assertGreater(min(recording.totals["A7"] >> 40, recording.totals["A35"] >> 32, recording.ticks >> 32), 1)
        result = self.decode(recording.bytes())
        self.assertEqual(result["totals"], recording.totals)
        self.assertEqual((result["duration_ns"], result["eu_count"], result["layout"]), (800 * 10**9, 92, "gen12"))

    def test_a_bare_stream_is_told_what_a_recording_would_say(self):
        recording = Recording(**TIGER_LAKE).start().run(9, 19200)
        stream = b"".join(part[8:] for part in recording.parts[4:])
        self.assertEqual(list(self.decode(stream, "--layout", "GEN12")["metrics"]), ["gpu_busy_percent"])
        self.assertIn("no eu_active_percent: it needs --eu-count", self.said)
        told = self.decode(stream, "--layout", "gen12", "--eu-count", "92", "--timestamp-hz", "19200000")
        self.assertEqual(told["metrics"], self.decode(recording.bytes())["metrics"])

    def test_a_metric_set_that_counts_other_things_gives_no_eu_figures(self):
        result = self.decode(Recording(**TIGER_LAKE, metric_set=b"EuActivity1").start().run(3, 19200).bytes())
        self.assertEqual(list(result["metrics"]), ["gpu_busy_percent", "gpu_frequency_hz"])
        self.assertIn("no eu_stall_percent: the recording's metric set", self.said)

    def test_table(self):
        Recording(**TIGER_LAKE, metric_set=b"\x1b[2J").start().run(4, 19200, busy=0.25).write(self.scratch / "in")
        text = self.gpustamp("oa", "in").stdout
        self.assertIn("Intel Tiger Lake (0x9a49), 92 EUs", text)
        self.assertIn("5 reports over 4.00 ms", text)
        self.assertRegex(text, r"gpu_busy_percent +GPU busy +25\.0%")
        self.assertNotRegex(text, "\x1b|B7")
        self.assertIn("B7", self.gpustamp("oa", "in", "--all").stdout)


class AgainstTheReader(OaCase):
    """The reader gives figures for each stay of a context, so the context changes only at the last report."""

    def compare(self, device):
        recording = Recording(**device, seed=12).start().run(500, device["hz"] // 1000).correlate()
        recording.add(record(REPORT_LOST)).advance(30000).run(500, device["hz"] // 1000)
        recording.context += 1
        recording.run(1, 5000).stop()
        ours = self.decode(recording.bytes(), "-o", "oa.jsonl")
        run = harness.execute(["i915-perf-reader", "-c", "all", self.scratch / "in"])
        self.assert_status(run, 0)
        self.assertIn(f"Reports: {ours['reports']}\nContext switches: 1\n", run.stdout)
        theirs = {name: float(value) for name, value in re.findall(r"^   (\w+): (\S+)$", run.stdout, re.M)}
        for name, key in (("GpuBusy", "gpu_busy"), ("EuActive", "eu_active"), ("EuStall", "eu_stall")):
            self.assertGreater(theirs[name], 1)
            self.assertAlmostEqual(ours["metrics"][f"{key}_percent"], theirs[name], places=5)
        self.assertEqual(ours["duration_ns"], theirs["GpuTime"])
        self.assertAlmostEqual(ours["metrics"]["gpu_frequency_hz"], theirs["AvgGpuCoreFrequency"], delta=2)
        for name, (key, scale) in {
                "GpuCoreClocks": ("gpu_clocks", 1), "VsThreads": ("A1", 1), "HsThreads": ("A2", 1),
                "DsThreads": ("A3", 1), "CsThreads": ("A4", 1), "GsThreads": ("A5", 1), "PsThreads": ("A6", 1),
                "RasterizedPixels": ("A21", 4), "HiDepthTestFails": ("A22", 4), "EarlyDepthTestFails": ("A23", 4),
                "SamplesKilledInPs": ("A24", 4), "PixelsFailingPostPsTests": ("A25", 4), "SamplesWritten": ("A26", 4),
                "SamplesBlended": ("A27", 4), "SamplerTexels": ("A28", 4), "SamplerTexelMisses": ("A29", 4),
                "SlmBytesRead": ("A30", 64), "SlmBytesWritten": ("A31", 64), "ShaderMemoryAccesses": ("A32", 1),
                "ShaderAtomics": ("A34", 1), "ShaderBarriers": ("A35", 1)}.items():
            self.assertEqual(ours["totals"][key] * scale, theirs[name], name)
        samples = [line for line in harness.load_records(self.scratch / "oa.jsonl") if line["type"] == "sample"]
        start, end = re.search(r"Time: CPU=(\w+)-(\w+)", run.stdout).groups()
        self.assertAlmostEqual(samples[0]["start_ns"], int(start, 16), delta=2)
        self.assertAlmostEqual(samples[-1]["end_ns"], int(end, 16), delta=2)

    def test_tiger_lake(self):
        self.compare(TIGER_LAKE | {"drift": 1.0001})

    def test_kaby_lake(self):
        self.compare(KABY_LAKE)


class Gaps(OaCase):
    def check(self, make_gap, key, words):
        recording = Recording(**TIGER_LAKE).start().run(5, 19200)
        make_gap(recording)
        result = self.decode(recording.run(5, 19200).bytes())
        self.assertEqual(result["totals"], recording.totals)
        self.assertEqual({name: count for name, count in result["losses"].items() if count}, {key: 1})
        self.assertIn(words, self.said)

    def test_skipped_reports_are_spanned(self):
        self.check(lambda made: made.advance(50000).add(record(REPORT_LOST)), "report_lost", "span the gap")

    def test_a_blank_report_is_spanned(self):
        self.check(lambda made: made.add(record(SAMPLE, bytes(8) + bytes(range(248)))), "blank_report", "was blank")

    def test_a_lost_buffer_is_left_out(self):
        self.check(lambda made: made.add(record(BUFFER_LOST)).advance(50000, counted=False).report(), "buffer_lost",
                   "leave out the gap")

    def test_an_interval_in_which_the_clock_counter_can_wrap_is_left_out(self):
        self.check(lambda made: made.advance(4 * made.hz, counted=False).report(), "long_interval", "too far apart")

    def test_an_unknown_record_is_skipped(self):
        self.check(lambda made: made.add(record(9, bytes(8))), "unknown_record", "unknown type")


class BadInput(OaCase):
    def test_a_cut_or_damaged_recording_gives_what_came_before(self):
        recording = Recording(**TIGER_LAKE).start().run(3, 19200)
        whole, report = recording.bytes(), record(SAMPLE, recording.report_bytes())
        for tail, words in ((report[:3], "is truncated"), (report[:-1], "is truncated"), (whole, "a second recording"),
                            (bytes(16) + report, f"is damaged at byte {len(whole)}"),
                            (record(SAMPLE, bytes(64)), "another size")):
            result = self.decode(whole + tail)
            self.assertEqual((result["totals"], result["damaged"]), (recording.totals, True))
            self.assertRegex(self.said, f"{words}.*using the 4 reports")

    def test_refusals(self):
        def made(**changes):
            return Recording(**TIGER_LAKE | changes).start().run(2, 19200).bytes()

        self.refused(b"", "in is empty")
        self.refused(b"some other kind of file\n" * 20, "a bare stream of reports needs --layout")
        self.refused(bytes(100), "no whole report", "--layout", "gen6")
        self.refused(made()[:200], "no whole report")
        self.refused(Recording(**TIGER_LAKE).correlate().bytes(), "holds no valid report")
        self.refused(made(version=2), "version 2")
        self.refused(made(hz=2**40), "timestamp frequency")
        self.refused(made(device_id=0x56A0), "device 0x56a0")
        self.refused(made(oa_format=12), "has OA format 12")
        self.refused(made(), "has reports of 256 bytes", "--layout", "gen6")
        self.refused(record(SAMPLE, bytes(256)) * 2, "has reports of 256 bytes", "--layout", "gen6")
        self.refused(made(), "no such layout; name gen6, gen8 or gen12", "--layout", "gen7")
        self.refused(made(), "--eu-count needs a whole number", "--eu-count", "-1")
        self.refused(Recording(**TIGER_LAKE).add(record(TOPOLOGY, struct.pack("<12H", *[999] * 12))).bytes(), "topology")
        self.assertIn("cannot read absent", self.gpustamp("oa", "absent", status=2).stderr)
        self.assertIn("Is a directory", self.gpustamp("oa", ".", status=2).stderr)

    def test_a_layout_for_another_device_is_remarked_on(self):
        self.decode(Recording(**TIGER_LAKE).start().run(2, 19200).bytes(), "--layout", "gen8")
        self.assertIn("layout gen8 does not list device 0x9a49", self.said)


class LayoutFiles(OaCase):
    CLEAN = ("report_bytes: 16\ntimestamp_word: 1\ncounters:\n  hits: {word: 2, high_byte: 0}\n  tries: {word: 3}\n"
             "metrics:\n  share: {formula: 100 * hits / tries, unit: percent}\n")
    STREAM = struct.pack("<8I", 255, 1, 2**32 - 1, 10, 0, 2, 4, 30)

    def with_layout(self, text, content=STREAM, status=0):
        (self.scratch / "own.yaml").write_bytes(text.encode())
        return self.decode(content, "--layout", "own.yaml", status=status)

    def test_untidy_files_give_the_clean_result(self):
        clean = self.with_layout(self.CLEAN)
        self.assertEqual((clean["totals"], clean["metrics"]), ({"hits": 5, "tries": 20}, {"share": 25}))
        shouted = re.sub(r"report_bytes|counters|word|formula|percent|hits /", lambda m: m[0].upper(), self.CLEAN)
        for text in (self.CLEAN.replace("\n", "\r\n"), "\ufeff" + self.CLEAN, self.CLEAN.replace("\n", "\n\n"), shouted):
            self.assertEqual(self.with_layout(text), clean)

    def test_faults_name_their_line(self):
        for old, new, words in (("word: 3", "word: 4", ":5: tries lies outside"), ("word: 3", "", ":5: tries has no"),
                                ("high_byte: 0", "high_byte: 16", ":4: hits lies outside"),
                                ("word: 3", "word: -3", ":5: expected a whole number"),
                                ("tries:", "=1+1:", ":5: expected a key"),
                                ("tries:", "Hits:", ":5: hits is already defined on line 4"),
                                ("/ tries", "/ tires", ":7: share uses a counter that the layout lacks: tires"),
                                ("/ tries", "/", ":7: at character"), ("percent", "pints", ":7: expected a unit"),
                                ("metrics", "metrix", ":6: expected extends"), ("  tries", "\ttries", ":5: not valid YAML"),
                                ("metrics:", "extends: gen8\nmetrics:", ":6: `extends` must come first"),
                                ("metrics:", "devices: {a: 9z}\nmetrics:", ":6: expected a PCI device id"),
                                (self.CLEAN, "", ": a layout needs")):
            self.with_layout(self.CLEAN.replace(old, new), status=2)
            self.assertIn("own.yaml" + words, self.said)

    def test_extending_a_built_in_layout(self):
        recording = Recording(**TIGER_LAKE).start().run(3, 19200)
        result = self.with_layout("extends: gen12\nmetrics: {slm_bytes: {formula: 64 * A30}}\n", recording.bytes())
        self.assertEqual(result["metrics"].pop("slm_bytes"), 64 * recording.totals["A30"])
        self.assertEqual(self.said, "")
        self.assertEqual(result["metrics"], self.decode(recording.bytes())["metrics"])
