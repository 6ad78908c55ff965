"""Counters and derived metrics in `report`."""
import json

import cli_support
import harness


class CounterReport(cli_support.TestCase):
    def setUp(self):
        super().setUp()
        self.summary = self.gpustamp("run", "-o", "t.gpustamp", harness.program("fake-counters"), "2", "3").stderr

    def row(self, metrics=None):
        options = ["--metrics", self.write("m.yaml", metrics.encode())] if metrics is not None else []
        run = self.gpustamp("report", "--json", *options, "t.gpustamp")
        self.notes = run.stderr
        return json.loads(run.stdout)["rows"][0]

    def test_counts_are_summed_and_ratios_weighted_by_time(self):
        self.assertEqual(self.row()["counters"], {
            "level": {"value": (0 * 1 + 1 * 2 + 2 * 3) / 6, "total": "mean", "commands": 6, "coverage": 1},
            "pass 0": {"value": 0 + 2 + 1000 + 1002, "total": "sum", "commands": 4, "coverage": 4 / 6},
            "pass 1": {"value": 1000001 + 1001001, "total": "sum", "commands": 2, "coverage": 2 / 6}})

    def test_a_partial_sum_shows_its_coverage(self):
        for text in self.summary, self.gpustamp("report", "t.gpustamp").stdout:
            self.assertRegex(text, r"\n  level +1.33333 mean\n  pass 0 +2004 sum over 4 of 6 commands \(66.6%\)\n")
            self.assertIn("--replay", text)

    def test_metrics_cover_only_commands_with_every_input(self):
        text = ("metrics:\n  rate: ${pass 1} / duration_ns\n  each: duration_ns / commands\n"
                "  apart: ${pass 0} + ${pass 1}\n  undefined: 1 / (level - level)\n  share: ${pass 0} / peak\n"
                "devices:\n  Other*: {peak: 1}\n  fake*: {peak: 2 * 2}\n  '*': {peak: 8}\n")
        for form in text, "\ufeff\n" + text.replace("\n", "\r\n").replace("metrics", "Metrics"):
            self.assertEqual(self.row(form)["metrics"], {
                "rate": {"value": 2001002 / 4000, "commands": 2, "coverage": 2 / 6},
                "each": {"value": 2000, "commands": 6, "coverage": 1},
                "share": {"value": 501, "commands": 4, "coverage": 4 / 6}})
            self.assertRegex(self.notes, r"^gpustamp: .*m.yaml:\d: no command has every input of apart\n\Z")

    def test_a_file_may_redefine_a_built_in_metric(self):
        self.assertNotIn("metrics", self.row(""))
        metrics = self.row("metrics: {instructions_per_wave: commands}")["metrics"]
        self.assertEqual(metrics["instructions_per_wave"]["value"], 6)

    def test_bad_files_are_refused_with_the_line(self):
        for text, message in (("metrics:\n  a: b\n  c: b +\n", ":3: c, at character 4: expected a number"),
                              ("metrics:\n  a: pass 0\n", r":2: a, at character 6: .*\$\{NAME\}"),
                              ("metrics:\n  a: b\n  a: c\n", ":3: a is already defined on line 2"),
                              ("metrics:\n  a: [b]\n", ":2: .*expected an expression"),
                              ("metrics:\n  a: 1\n", ":2: a has no input"),
                              ("metrics:\n  a: " + "(" * 33 + "b", ":2: .*more than 32 deep"),
                              ("metrics:\n  a: " + "b+" * 600 + "b", ":2: .*longer than 1024"),
                              ("metrics: [a]", ":1: expected `name: value`"),
                              ("metric:\n  a: b\n", ":1: expected `metrics:`"),
                              ("devices:\n  d:\n    peak: 1 / 0\n", ":3: peak must be a finite number"),
                              ("[" * 100, ":1: nested more than 8"),
                              ("#" * (2 << 20), ": a metrics file may hold at most 1 MiB")):
            with self.subTest(message):
                self.write("m.yaml", text.encode())
                self.refused("m.yaml" + message, "report", "--metrics", "m.yaml", "t.gpustamp")
        self.refused("cannot read the metrics", "report", "--metrics", "missing.yaml", "t.gpustamp")
