"""Random valid command streams against the generator's own list of what ran.

TEST_SEEDS=FIRST:END chooses other seeds.
"""
import collections
import os

from known_bugs import KnownBugs

SEEDS = range(*map(int, os.environ.get("TEST_SEEDS", "28:33").split(":")))


class RandomStreams(KnownBugs):
    PROGRAM = "vulkan-random"

    def check(self, run):
        expected = [line.split() for line in run.stdout.splitlines()[:-1]]
        records = [record for record in run.records if record["type"] == "command" and record["kind"] != "batch"]
        self.assertEqual(len(records), len(expected))
        counts = collections.Counter()
        for record, (kind, name, size, timing, *labels) in zip(records, expected):
            self.assertEqual((record["kind"], record["name"], record.get("labels", [])), (kind, name, labels))
            if kind in ("dispatch", "fill"):
                self.assertEqual(record.get("bytes") or record["groups"][0], int(size))
            if timing == "timed":
                self.assertNotIn("unmeasured", record)
            elif "unmeasured" in record:
                self.assertRegex(record["unmeasured"], "^simultaneous-use|^suspended")
            counts[name] += int(size)
        self.assert_counts(run, **counts)
        timed = [(record, line) for record, line in zip(records, expected) if "start_ns" in record and line[0] != "render_pass"]
        starts = [record["start_ns"] for record, _ in timed]
        self.assertEqual(starts, sorted(set(starts)))
        # A multiview draw runs from its earliest view to its latest, so it overlaps the next by a stamp's spread.
        self.assert_ordered(record for record, (kind, _, views, *_) in timed if (kind, views) != ("draw", "2"))

    def test_records_are_what_ran(self):
        can_validate = not self.validation_dies_on_pending_secondaries()
        for seed in SEEDS:
            with self.subTest(seed=seed):
                self.check(self.no_worse_than_bare("streams" if can_validate else "batch_by_batch", seed))
                if not can_validate:
                    self.check(self.scenario("streams", seed, validate=False))

    def test_statistics_follow_every_stream(self):
        self.require_statistics()
        can_validate = not self.validation_dies_on_pending_secondaries()
        env = {"GPUSTAMP_COUNTERS": "statistics"}
        for seed in SEEDS:
            runs = [self.no_worse_than_bare("streams" if can_validate else "batch_by_batch", seed, env=env)]
            if not can_validate:
                runs.append(self.scenario("streams", seed, validate=False, env=env))
            for run in runs:
                with self.subTest(seed=seed):
                    self.check(run)
                    for record in run.commands("dispatch", unmeasured=None):
                        self.assertEqual(record["counters"]["compute_shader_invocations"], record["groups"][0])
                    for record in run.commands("draw", unmeasured=None):
                        self.assertIn(record["counters"]["vertex_shader_invocations"], (3, 6))

    def test_settings_that_choose_keep_every_stream_valid(self):
        name = "batch_by_batch" if self.validation_dies_on_pending_secondaries() else "streams"

        def run(seed, **settings):
            env = {f"GPUSTAMP_{key.upper()}": value for key, value in settings.items()}
            records = self.no_worse_than_bare(name, seed, env=env).records
            return [record for record in records if record["type"] == "command"]

        def outline(records, wanted=lambda record: True):
            return [(record["kind"], record["name"], record["submit"], record.get("labels")) for record in records
                    if record["kind"] != "batch" and wanted(record)]

        for seed in SEEDS[:max(2, len(SEEDS) // 3)]:
            with self.subTest(seed=seed):
                everything = run(seed)
                self.assertEqual(outline(run(seed, isolate=1, args=1)), outline(everything))
                self.assertEqual(outline(run(seed, include="first", submits="2-5")),
                                 outline(everything, lambda record: record["name"] == "first" and 2 <= record["submit"] <= 5))
                self.assertEqual(outline(run(seed, kinds="draw")), outline(everything, lambda record: record["kind"] == "draw"))
                self.assertEqual(outline(run(seed, granularity="pass")),
                                 outline(everything, lambda record: record["kind"] != "draw"))
                batches = run(seed, granularity="submit")
                self.assertEqual([record["submit"] for record in batches], sorted({record["submit"] for record in everything}))
                self.assert_ordered(record for record in batches if "may repeat" not in record.get("unmeasured", ""))
