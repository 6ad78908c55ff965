"""Grouping, sorting and filtering, and how the report fits a terminal."""
import collections
import fcntl
import itertools
import os
import pty
import random
import re
import struct
import subprocess
import termios
import unicodedata

import harness
import report_case
import sanitizers
from report_case import MS, S, T0, US
from traces import Trace

JSON_KEYS = {"name": ["name"], "variant": ["variant"], "size": ["groups", "group_size", "global_size", "bytes"],
             "args": ["args"], "label": ["labels"], "kind": ["kind"], "queue": ["queue"], "frame": ["frame"],
             "process": ["pid"]}


def mixed_trace():
    chance, trace, now = random.Random(7), Trace(), T0
    for pid in (11, 12):
        trace.process(pid=pid, rank=str(pid - 11))
        for i in range(300):
            size = chance.choice([{"groups": (8, 1, 1), "group_size": (64, 1, 1)}, {"groups": (8, 2, 1)},
                                  {"global_size": (8, 1, 1)}, {"bytes": 0}, {"bytes": 4096}, {}])
            now += 10 * MS
            trace.command(chance.choice(["a", "b", "conv"]), now, chance.randrange(1, MS), **size,
                          kind=chance.choice(["dispatch", "copy", "render_pass"]), queue=chance.randrange(3),
                          variant=chance.choice([None, "-DX"]), args=chance.choice([None, "1", "2"]),
                          labels=chance.choice([None, ["post"], ["post", "blur"], ["postblur"]]),
                          frame=i // 25 - 1 if i >= 25 else None)
        trace.end()
    return trace


class Rows(report_case.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = mixed_trace()
        records = harness.load_records(self.trace.write(self.scratch / "all.jsonl"))
        self.commands = [record for record in records if record["type"] == "command"]

    def test_every_key_and_pair_of_keys_matches_a_count_by_hand(self):
        lists = [[key] for key in JSON_KEYS] + list(itertools.combinations(JSON_KEYS, 2))[::3] + [list(JSON_KEYS)]
        for keys in lists:
            with self.subTest(keys):
                def group(item):
                    return repr([item.get(field) for key in keys for field in JSON_KEYS[key]])
                expected = collections.defaultdict(list)
                for command in self.commands:
                    expected[group(command), command["kind"] != "render_pass"].append(command["duration_ns"])
                rows = self.report(self.trace, "--by", ",".join(keys))["rows"]
                self.assertEqual(sorted((group(row), row["counted"], row["count"], row["total_ns"]) for row in rows),
                                 sorted((*key, len(times), sum(times)) for key, times in expected.items()))

    def test_keys_are_columns(self):
        trace = Trace().process().command("k", T0, 2 * US, groups=(8, 4, 1), group_size=(64, 1, 1), labels=["a", "b"])
        trace.command("k", T0 + MS, US, kind="copy", bytes=512)
        self.assertRegex(self.text(trace, "--by", "Size, LABEL,queue,size"),
                         r"\nsize +label +queue +count .*\n8x4 groups of 64 +a / b +0 +1 .*\n512 B +- +0 +1 ")

    def test_orders(self):
        for order, key in [("total", "total_ns"), ("count", "count"), ("mean", "mean_ns"), ("median", "median_ns"),
                           ("p99", "p99_ns"), ("max", "max_ns")]:
            rows = self.report(self.trace, "--by", "name,queue", "--sort", order)["rows"]
            figures = [(row["counted"], row[key]) for row in rows]
            self.assertEqual(figures, sorted(figures, reverse=True), order)
        rows = self.report(self.trace, "--by", "frame", "--sort", "key", "--kinds", "dispatch")["rows"]
        self.assertEqual([row.get("frame") for row in rows], [None, *range(11)])

    def test_top_cuts_rows_but_not_totals(self):
        whole, cut = self.report(self.trace), self.report(self.trace, "--top", "2")
        self.assertEqual((cut["rows"], cut["total_ns"]), (whole["rows"][:2], whole["total_ns"]))
        self.assertIn(f"and {len(whole['rows']) - 2} more rows\n", self.text(self.trace, "--top", "2"))

    def test_filters(self):
        first = self.commands[0]["submit_ns"]
        cases = {
            ("--include", "co*,blur"): lambda c: c["name"] == "conv" or "blur" in c.get("labels", []),
            ("--exclude", "a,post"): lambda c: c["name"] != "a" and "post" not in c.get("labels", []),
            ("--kinds", "copy"): lambda c: c["kind"] == "copy",
            ("--seconds", "1-2.5"): lambda c: S <= c["start_ns"] - first <= 2.5 * S,
            ("--seconds", "4-", "--pids", "12"): lambda c: c["start_ns"] - first >= 4 * S,
            ("--frames", "-1"): lambda c: c.get("frame", 0) <= 1,
            ("--queues", "1-"): lambda c: c["queue"] >= 1,
            ("--pids", "11"): lambda c: c["pid"] == 11,
            ("--ranks", "1", "--include", "b"): lambda c: c["pid"] == 12 and c["name"] == "b",
            ("--include", "nothing"): lambda c: False,
            ("--pids", "1"): lambda c: False,
        }
        for options, keeps in cases.items():
            times = [c["duration_ns"] for c in self.commands if keeps(c) and c["kind"] != "render_pass"]
            report = self.report(self.trace, *options)
            self.assertEqual((report["commands"], report["total_ns"]), (len(times), sum(times)), options)

    def test_filters_that_leave_nothing_say_so(self):
        path = self.trace.write(self.scratch / "t.gpustamp")
        self.assertIn("no command passes the filters", self.gpustamp("report", path, "--pids", "1").stderr)
        self.assertNotIn("filters", self.gpustamp("report", Trace().process().write(path), "--pids", "1").stderr)

    def test_containers_alone_are_counted_in_the_heading(self):
        trace = Trace().process().command("a", S, 5, kind="batch", stands_in=True).command("a", 2 * S, 5, kind="batch", stands_in=True)
        self.assertIn("gpustamp: 2 passes or batches, 10 ns", self.text(trace))

    def test_a_time_range_works_on_a_pipe(self):
        expected = self.text(self.trace, "--seconds", "1-2")
        run = harness.execute(["sh", "-c", f"cat t.gpustamp | '{harness.GPUSTAMP}' report /dev/stdin --seconds 1-2"],
                              cwd=self.scratch)
        self.assertEqual(run.stdout, expected)

    def test_choosing_by_name_does_not_make_the_queue_look_idle(self):
        self.assertEqual(self.report(self.trace, "--include", "conv")["queues"], self.report(self.trace)["queues"])

    def test_bad_options_name_the_cause(self):
        trace = self.trace.write(self.scratch / "t.gpustamp")
        before = trace.read_bytes()
        for options, message in {("--by", "name,lable"): '"lable"; the nearest is label', ("--by", ","): "at least one",
                                 ("--sort", "meen"): "the nearest is mean", ("--top", "0"): "--top.*above 0",
                                 ("--seconds", "3-1"): "--seconds", ("--kinds", "drw"): "--kinds.*draw",
                                 ("--html", trace): "will not", ("--html", "no/page.html"): "no/page.html"}.items():
            run = self.gpustamp("report", trace, *options, status=2)
            self.assertRegex(run.stderr, message)
            self.assertEqual(run.stdout, "")
        self.assertEqual(trace.read_bytes(), before)


class Terminal(report_case.TestCase):
    NAME = "\x1b]0;title\x07模糊" + "long_" * 30

    def on_terminal(self, columns, *options, **env):
        trace = Trace().process(program=self.NAME).host("vkCreateComputePipelines", T0 - 9 * MS, 8 * MS, self.NAME)
        trace.record("queue", queue=0, name=self.NAME)
        trace.command(self.NAME, T0, MS, labels=[self.NAME], counters={"n": 1}).command("short", T0 + 2 * MS, US).end()
        trace.process().command("other", T0, US).end()
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        process = subprocess.Popen([harness.GPUSTAMP, "report", trace.write(self.scratch / "t.gpustamp"), *options],
                                   stdout=theirs, env={"TERM": "xterm", **sanitizers.more_options(""), **env})
        os.close(theirs)
        output = b""
        try:
            while part := os.read(ours, 65536):
                output += part
        except OSError:
            os.close(ours)
        self.assertEqual(process.wait(), 0)
        return output.decode().replace("\r\n", "\n")

    def test_it_fits_and_names_stay_text(self):
        for columns, options in [(64, []), (80, []), (80, ["--by", "name,label,process"]), (200, [])]:
            shown = re.sub(r"\x1b\[\d+m", "", self.on_terminal(columns, *options))
            self.assertNotRegex(shown, "[\x00-\x09\x0b-\x1f]")
            self.assertIn("\\x1b]0;", shown)
            for line in shown.splitlines():
                width = sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in line)
                # A name that the counters belong to is never cut.
                if "long_" * 30 not in line:
                    self.assertLessEqual(width, columns, line)

    def test_colour_only_on_a_willing_terminal(self):
        self.assertIn("\x1b[1m", self.on_terminal(80))
        self.assertNotIn("\x1b", self.on_terminal(80, NO_COLOR="1"))
        self.assertNotIn("\x1b", self.on_terminal(80, TERM="dumb"))
        self.assertNotIn("\x1b", self.gpustamp("report", "t.gpustamp", env={"TERM": "xterm"}).stdout)
