"""Runs sampler-steps with sampling on."""
import collections
import os

import harness
from harness import Route

TICK_NS = 10**9 // os.sysconf("SC_CLK_TCK")
DISGUISE = harness.program("libdisguise.so")
DISGUISE_MANIFEST = harness.BUILD / "tests/layers/disguise/layer.json"


def parse_mark(line):
    """The keys that name counters hold the kernel's totals for them."""
    ours, stat = line.split(" (", 1)[0].split(), line.rsplit(") ", 1)[1].split()
    keys = ("now_ns", "cpu_ns", "voluntary_switches", "involuntary_switches")
    return dict(zip(keys, map(int, ours))) | {
        "minor_faults": int(stat[7]), "major_faults": int(stat[9]),
        "cpu_user_time": int(stat[11]) * TICK_NS, "cpu_system_time": int(stat[12]) * TICK_NS}


def samples(run, source):
    return [record for record in run.records if record["type"] == "sample" and record["source"] == source]


def totals(records):
    sums = collections.Counter()
    for record in records:
        sums.update(record.get("counters", {}))
    return sums


def hardware(run):
    return [record.get("hardware") for record in run.records if record["type"] == "device"]


def remarks(run):
    return [line for line in run.stderr.splitlines() if line.startswith("gpustamp: sampling: ")]


def disguise(vendor, extensions):
    return {"DISGUISE_VENDOR": vendor, "DISGUISE_EXTENSIONS": extensions, "OPENCL_LAYERS": DISGUISE}


class SamplerCase(harness.TestCase):
    def steps(self, words, rate=100, env=None, **options):
        """Both APIs are profiled. The run gains `marks`."""
        env = dict(env or {})
        layers = [env.pop("OPENCL_LAYERS")] if "OPENCL_LAYERS" in env else []
        env |= {"GPUSTAMP_SAMPLE": rate, "OPENCL_LAYERS": ":".join(map(str, [*layers, harness.LIBRARY]))}
        run = self.run_program([harness.program("sampler-steps"), *words.split()], Route.VULKAN_BY_NAME, env=env,
                               below=[DISGUISE_MANIFEST] if layers else [], **options)
        run.marks = [parse_mark(line) for line in run.stdout.splitlines()]
        self.assert_described(run.records)
        return run

    def assert_described(self, records):
        """A sample's device and counters have their records ahead of it, once each."""
        known = []
        for record in records:
            if record["type"] in ("device", "counter"):
                known.append((record["device"], record["name"] if record["type"] == "counter" else None))
            elif record["type"] == "sample":
                self.assertLessEqual({(record["device"], name) for name in [None, *record.get("counters", {})]},
                                     set(known))
        self.assertEqual(len(known), len(set(known)))

    def assert_touching(self, records):
        self.assertTrue(records)
        self.assertEqual([record["start_ns"] for record in records[1:]], [record["end_ns"] for record in records[:-1]])
        self.assertTrue(all(record["start_ns"] < record["end_ns"] for record in records))
