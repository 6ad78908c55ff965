"""What the page holds: exact while it fits, and within its size whatever the trace."""
import collections
import json
import os
import random
import subprocess

import harness
import pages
import sanitizers
import traces
from pages import START_NS


def loud_name(number, size=4096):
    """Of the characters that grow most when escaped."""
    return f"{number}:".ljust(size - 8, "<").encode() + b'\x01"' + b"%06d" % number


class Contents(pages.TestCase):
    def test_every_command_keeps_its_nanoseconds(self):
        rng = random.Random(1)
        trace, expected = traces.Trace().process(), []
        for start in [0, *rng.sample(range(3600 * 10**9), 500)]:
            length, name = rng.randrange(5, 10**7), f"kernel{rng.randrange(9)}"
            duration = length + rng.randrange(-3, 4)
            trace.command(name, 2**60 + start, duration, end_ns=2**60 + start + length)
            expected.append((start, start + length, duration, name))
        data = self.data(trace)
        self.assertEqual(data["commands"]["bin_ns"], 0)
        self.assertEqual([(*span[:3], data["rows"][span.key]["name"])
                          for span in pages.spans(data["commands"]["lanes"][0])],
                         sorted(expected))
        self.assertEqual(sum(sum(row["histogram"]) for row in data["rows"]), len(expected))
        self.assertEqual(data["folds"], [])

    def test_containers_add_to_nothing(self):
        trace = traces.Trace().process()
        trace.command("pass", START_NS, 1000, kind="render_pass", labels=["frame"])
        trace.command("sky", START_NS + 100, 300, kind="draw", labels=["frame", "opaque"])
        trace.command("opaque pass", START_NS + 2000, 50, kind="render_pass", stands_in=True, labels=["frame"])
        data = self.data(trace)
        self.assertEqual((data["total_ns"], data["commands"]["count"], data["containers"]["count"]), (350, 2, 1))
        self.assertEqual([(row["name"], row["counted"]) for row in data["rows"]],
                         [("sky", True), ("opaque pass", True), ("pass", False)])
        self.assertEqual(data["labels"], [{"name": "frame", "total_ns": 350, "count": 2},
                                          {"name": "opaque", "parent": 0, "total_ns": 300, "count": 1}])

    def test_a_pipeline_creation_has_the_name_of_its_commands(self):
        trace = traces.Trace().process()
        for at, (made_as, code, runs_as) in enumerate([("compute_1", "1", "blur"), ("a", "2", "a"), ("b", "2", "b")]):
            trace.host("vkCreateComputePipelines", START_NS + at * 1000, 500, name=made_as, code_hash=code, tid=7)
            trace.command(runs_as, START_NS + at * 1000 + 600, 100, code_hash=code)
        data = self.data(trace)
        calls = pages.spans(data["host"]["lanes"][0])
        self.assertEqual([(data["details"][call.detail], call.context) for call in calls],
                         [("blur", 7), ("a", 7), ("b", 7)])

    def test_options_shape_the_page(self):
        trace = traces.Trace().process()
        for second in range(6):
            trace.command("ab"[second % 2], START_NS + second * 10**9, 100 + second, labels=[f"step{second // 4}"])
        data = self.data(trace, "--seconds", "2-", "--by", "label", "--sort", "name")
        self.assertEqual([(row["name"], row["total_ns"]) for row in data["rows"]], [("step1", 209), ("step0", 205)])
        self.assertEqual(data["offset_ns"], 2 * 10**9)
        self.assertEqual([(span.start, span.key) for span in pages.spans(data["commands"]["lanes"][0])],
                         [(0, 1), (10**9, 1), (2 * 10**9, 0), (3 * 10**9, 0)])

    def test_chosen_frames_are_whole_and_fill_the_timeline(self):
        trace = traces.Trace().process()
        for frame in range(100):
            start = pages.START_NS + frame * 1000
            trace.host("vkWaitForFences", start + 200, 700).command("a", start + 100, 200, frame=frame)
            trace.command("b", start + 300, 700, frame=frame)
        data = self.data(trace, "--frames", "50-51", "--include", "a")
        self.assertEqual(list(pages.unpack(data["frames"][0]["points"], 4)), [(50, 0, 1000, 900), (51, 1000, 1000, 900)])

    def test_bins_are_unions_and_name_their_dominant_call(self):
        rng = random.Random(2)
        calls = [(at * 50_000 + rng.randrange(200_000), rng.randrange(1, 60_000), f"call{rng.randrange(3)}")
                 for at in range(60_000)]
        trace = traces.Trace().process().command("first", START_NS, 1)
        for start, length, name in calls:
            trace.host(name, START_NS + start, length)
        data = self.data(trace)
        width, lane = data["host"]["bin_ns"], data["host"]["lanes"][0]
        times, reach = collections.defaultdict(collections.Counter), 0
        for start, length, name in sorted(calls, key=lambda call: call[0]):
            start, end = max(start, reach), start + length
            reach = max(reach, end)
            while start < end:
                part = min(end - start, width - start % width)
                times[start // width][name] += part
                start += part
        bins = pages.bins(lane)
        self.assertEqual({at: busy for at, (busy, _) in bins.items()},
                         {at: sum(by.values()) for at, by in times.items()})
        self.assertEqual([at for at, (_, key) in bins.items()
                          if times[at][data["calls"][key]] < max(times[at].values())], [])
        shown = data["host"]["shown"]
        self.assertGreater(shown, 5000)
        self.assertEqual(sorted(span.duration for span in pages.spans(lane)),
                         sorted(call[1] for call in calls)[-shown:])
        self.assertEqual(data["host"]["late"], 0)

    def test_records_far_out_of_order_are_kept_and_owned_up_to(self):
        trace = traces.Trace().process().command("first", START_NS, 1)
        for at in reversed(range(50_000)):
            trace.host("wait", START_NS + at * 1000, 300)
        host = self.data(trace)["host"]
        self.assertGreater(host["late"], 0)
        self.assertEqual(sum(busy for busy, _ in pages.bins(host["lanes"][0]).values()), 50_000 * 300)


class Limits(pages.TestCase):
    def peak_memory_kb(self, trace):
        with subprocess.Popen([harness.GPUSTAMP, "report", trace, "--html", self.scratch / "peak.html"],
                              env=os.environ | sanitizers.REUSES_MEMORY) as process:
            _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        return usage.ru_maxrss

    def test_ten_million_records(self):
        few_kb = self.peak_memory_kb(self.long_trace(2_000_000))
        trace = self.long_trace(10_000_000)
        self.assertLess(self.peak_memory_kb(trace), few_kb + 16_000)
        data = self.data(trace)
        self.assertEqual(data["commands"]["count"], 10_000_000)
        for queue, lane in zip(data["queues"], data["commands"]["lanes"], strict=True):
            self.assertEqual(sum(busy for busy, _ in pages.bins(lane).values()), queue["busy_ns"])
        longest = collections.Counter()
        for span in (span for lane in data["commands"]["lanes"] for span in pages.spans(lane)):
            longest[span.key] = max(longest[span.key], span.duration)
        self.assertEqual(longest, {key: row["max_ns"] for key, row in enumerate(data["rows"])})

    def test_the_slowest_of_many_frames_stays(self):
        trace, now = traces.Trace().process(), START_NS
        for frame in range(50_000):
            now += 900_000 if frame == 31_337 else 1000
            trace.command("draw", now, 500, frame=frame)
        [frames] = self.data(trace)["frames"]
        self.assertEqual((frames["count"], frames["group"]), (50_000, 4))
        self.assertEqual(max((time, number) for number, _, time, _ in pages.unpack(frames["points"], 4)),
                         (900_000, 31_337))

    def test_labels_without_end_fold_into_their_parents(self):
        trace = traces.Trace().process()
        for at in range(110_000):
            trace.command("step", START_NS + at * 10, 5, labels=["all", f"step {at}"])
        data = self.data(trace)
        self.assertEqual(data["labels"][0], {"name": "all", "total_ns": 550_000, "count": 110_000})
        self.assertRegex(" ".join(data["folds"]),
                         r"97000 labels are left out.* 10001 commands are counted only under outer")

    def test_too_much_of_everything(self):
        rng = random.Random(3)
        trace = traces.Trace()
        for number in range(2200):
            short, start = loud_name(number, 300), START_NS + number * 10**12
            trace.process(pid=number + 1, program=short, device=short, host=short, selection=short)
            trace.record("counter", name=short, unit=short, description=short).record("loss", count=1, reason=short)
            trace.command(loud_name(number), start, 10**6 + number, variant=short, labels=[short, short], frame=0,
                          counters={short: 2**64 - 1}, bytes=number)
            trace.command(short, start, 2 * 10**6, kind="render_pass").command(short, 0, unmeasured=short)
            trace.command("next", start + 10**7, 1, frame=1, queue=1).host(short, start, 10**5, name=loud_name(number))
        trace.process(pid=9999)
        for at in range(110_000):
            start = START_NS + at * 10**10 + rng.randrange(10**9)
            trace.command("busy", start, rng.randrange(2**33), frame=at, bytes=rng.randrange(2**60))
            if at % 2:
                trace.command("batch", start, rng.randrange(2**33), kind="batch")
                trace.host("wait", start, rng.randrange(2**33))
        data = self.data(trace)
        folds = " ".join(data["folds"])
        for noun in ("programs", "devices", "rows", "container rows", "labels", "commands", "host calls", "frames",
                     "counter totals"):
            self.assertRegex(folds, rf"\d {noun} are ")
        self.assertEqual(data["rows"][0]["name"], "busy")
        self.assertRegex(data["rows"][1]["name"], r'^2199:<+…<*.*002199$')
        self.assertEqual(len(data["queues"]), 32)
        report = json.loads(self.gpustamp("report", self.scratch / "made.gpustamp", "--json").stdout)
        self.assertEqual(data["row_count"], len(report["rows"]))
