"""What the report finds, on traces where the answer is known."""
import json
import random

import harness
import report_case
import sanitizers
from harness import Route
from report_case import MS, S, T0, US
from traces import Trace


def union(intervals):
    total, reached = 0, 0
    for start, end in sorted(intervals):
        total += max(end, reached) - max(start, reached)
        reached = max(end, reached)
    return total


class Queues(report_case.TestCase):
    def test_busy_time_is_a_union_however_many_and_in_whatever_order(self):
        chance, trace, intervals = random.Random(1), Trace().process(), [[], []]
        for i in range(60000):
            start = T0 + i * 50 * US + chance.randrange(400 * US) + (i > 123) * 77 * MS
            queue, duration = chance.randrange(2), chance.randrange(1, 40 * US)
            intervals[queue].append((start, start + duration))
            trace.command("k", start, duration, queue=queue)
        report = self.report(trace)
        for queue, own in zip(report["queues"], intervals, strict=True):
            whole = max(end for _, end in own) - min(own)[0]
            self.assertEqual((queue["busy_ns"], queue["idle_ns"], queue["estimated"]),
                             (union(own), whole - union(own), False))
        both = intervals[0] + intervals[1]
        self.assertEqual((report["gaps"][0]["start_ns"], report["gaps"][0]["end_ns"]),
                         (max(end for _, end in both if end < T0 + 50 * MS),
                          min(start for start, _ in both if start > T0 + 50 * MS)))

    def test_a_pass_is_busy_time_once_and_a_batch_is_not(self):
        trace = Trace().process().command("draw", T0 + 2 * MS, MS, kind="draw")
        trace.command("pass", T0 + MS, 3 * MS, kind="render_pass").command("k", T0 + 8 * MS, MS)
        queue, = self.report(trace.command("all", T0, 10 * MS, kind="batch"))["queues"]
        self.assertEqual((queue["commands"], queue["busy_ns"], queue["idle_ns"]), (2, 4 * MS, 4 * MS))

    def test_a_queue_has_its_latest_name(self):
        trace = Trace().process().record("queue", queue=0, handle=9, name="first").command("k", T0, MS)
        self.assertEqual(self.report(trace)["queues"][0]["name"], "first")
        trace.record("object", object_type="queue", handle=9, name="upload")
        self.assertRegex(self.text(trace), r"\n0 upload +1 +1.00 ms +0 ns +100.0%")

    def test_missing_work_is_owned_up_to(self):
        def with_work(trace):
            return trace.command("k", T0, MS).command("k", T0 + 3 * MS, MS)
        self.assertEqual(self.sentences(self.report(with_work(Trace().process())), "queues"),
                         ["The device had work for 50.0% of the 4.00 ms from first command to last."])
        for trace in [Trace().process(selection="kinds=dispatch"), Trace().process().record("loss", count=1),
                      Trace().process().command("k", T0, unmeasured="why")]:
            self.assertIn("counts as idle time", self.sentences(self.report(with_work(trace)), "queues")[0])
        self.assertIn("counts as idle time", self.text(with_work(Trace().process()), "--queues", "0"))
        self.assertNotIn("counts as idle time", self.text(with_work(Trace().process(selection="frame_on=k"))))

    def test_the_time_between_runs_counts_for_nothing(self):
        trace = Trace()
        for run in range(4):
            start = T0 + run * 3600 * S
            trace.process(pid=run + 1).command("cold", start, (run + 1) * MS, frame=0)
            for i in range(100):
                trace.command("cold", start + 9 * MS + i * 10 * US, 5 * US, frame=1)
        report = self.report(trace)
        self.assertEqual(self.sentences(report, "queues"), ["On average, each of the 4 processes had work on a device for "
                                                            "30.0% of the 10.0 ms from its first command to its last."])
        self.assertLess(max(gap["end_ns"] - gap["start_ns"] for gap in report["gaps"]), 9 * MS)
        self.assertIn("400 dispatches", self.sentences(report, "launch_bound")[0])
        self.assertEqual((len(report["first_runs"]), len(self.sentences(report, "first_runs"))), (4, 1))
        self.assertIn("first 3 of 4", self.sentences(report, "frames")[-1])

    def test_nothing_measured_finds_nothing(self):
        for trace in [Trace(), Trace().process(), Trace().process().command("k", T0, unmeasured="why")]:
            self.assertEqual(self.report(trace)["findings"], [])
            self.assertNotIn("findings", self.text(trace))

    def test_latency_is_to_a_submissions_first_command(self):
        trace = Trace().process()
        for i in range(3):
            submit = {"submit": 2 * i, "submit_ns": T0 + i * S}
            trace.command("b", T0 + i * S + 2 * MS, 5 * MS, **submit).command("a", T0 + i * S + 30 * US, MS, **submit)
            trace.command("c", T0 + i * S + 7 * MS, MS, submit=2 * i + 1, submit_ns=T0 + i * S + MS)
        report = self.report(trace)
        self.assertEqual([report["latency"][key] for key in ("count", "median_ns", "max_ns")], [6, 30 * US, 6 * MS])
        self.assertEqual([report["idle_latency"][key] for key in ("count", "max_ns")], [3, 30 * US])


class Gaps(report_case.TestCase):
    def test_each_gap_gets_its_own_cause(self):
        trace = Trace().process().host("vkCreateComputePipelines", T0 - 500 * MS, 499 * MS, "a").command("a", T0, MS)
        trace.host("vkWaitForFences", T0, MS + 20 * US)
        for i in range(40):
            trace.host("vkCreateComputePipelines", T0 + (2 + 2 * i) * MS, 2 * MS if i == 7 else 1500 * US,
                       f"p{i}")
        trace.host("vkAllocateMemory", T0 + 82 * MS, 15 * MS).command("b", T0 + 101 * MS, MS)
        trace.command("c", T0 + 152 * MS, MS).command("d", T0 + 173 * MS, MS, submit_ns=T0 + 152 * MS)
        trace.host("vkQueueWaitIdle", T0 + 152 * MS, 22 * MS)
        self.assertEqual(self.sentences(self.report(trace), "gaps"), [
            "Start-up took 500 ms, before a: the host spent 499 ms in vkCreateComputePipelines (a).",
            "Idle for 100 ms at 0.5010 s, before b: the host spent 60.5 ms in vkCreateComputePipelines "
            "(p7 and 39 others), 15.0 ms in vkAllocateMemory.",
            "Idle for 50.0 ms at 0.6020 s, before c: 50.0 ms passed outside any slow API call.",
            "Idle for 20.0 ms at 0.6530 s, before d: the work, once submitted, waited 20.0 ms for the driver or a "
            "dependency."])

    def test_a_pipeline_is_called_what_its_commands_are(self):
        trace = Trace().process().host("vkCreateComputePipelines", T0, 9 * MS, "compute_1", code_hash="1")
        trace.command("blur", T0 + 10 * MS, MS, code_hash="1")
        self.assertEqual(self.report(trace)["gaps"][0]["causes"][0]["name"], "blur")
        trace.command("sharpen", T0 + 11 * MS, MS, code_hash="1")
        self.assertEqual(self.report(trace)["gaps"][0]["causes"][0]["name"], "compute_1")

    def test_a_gap_needs_every_queue_of_its_process_idle_and_only_its_own_calls(self):
        trace = Trace().process(pid=1).command("up", T0, MS, queue=1).command("up", T0 + 900 * MS, MS, queue=1)
        trace.command("k", T0, 400 * MS).command("k", T0 + 410 * MS, 490 * MS)
        trace.process(pid=2).host("vkAllocateMemory", T0 + 400 * MS, 10 * MS).command("k", T0, S)
        gap, = self.report(trace)["gaps"]
        self.assertEqual((gap["pid"], gap["end_ns"] - gap["start_ns"], gap["causes"]), (1, 10 * MS, []))

    def test_a_real_build_in_the_middle_of_a_run_is_blamed(self):
        run = self.run_program([harness.program("late-build")], Route.LAUNCHER, output=".gpustamp")
        self.require_opencl_times()
        gaps = json.loads(self.gpustamp("report", run.trace, "--json").stdout)["gaps"]
        gap, = [gap for gap in gaps if gap["before"] == "late"]
        self.assertIn("clBuildProgram", [cause["call"] for cause in gap["causes"]])


class Frames(report_case.TestCase):
    def test_the_worst_are_explained(self):
        trace, now = Trace().process(), T0
        for frame in range(5000):
            if frame == 100:
                trace.host("vkCreateGraphicsPipelines", now, 40 * MS, "water")
            now += 2 * MS + {100: 40 * MS, 4000: 10 * MS}.get(frame, 0)
            duration = 38 * MS if frame == 3000 else 7 * MS
            trace.host("vkWaitForFences", now, duration + MS).command("sky", now, MS, frame=frame)
            trace.command("shadows", now + MS, duration, frame=frame)
            now += MS + duration
        report = self.report(trace)
        self.assertEqual([frame["frame"] for frame in report["frames"][0]["worst"]], [100, 3000, 4000])
        summary, compiled, heavy, unexplained = self.sentences(report, "frames")
        self.assertRegex(summary, r"^5000 frames: median (10\.0|9\.9.) ms")
        self.assertRegex(compiled, r"^Frame 100 at 0.9980 s took 50.0 ms, 5.0x the median: the host spent 40.0 ms in "
                                   r"vkCreateGraphicsPipelines \(water\)\.$")
        self.assertRegex(heavy, "commands took 39.0 ms against the usual .* shadows with 38.0 ms")
        self.assertIn("no slow API call explains", unexplained)

    def test_a_frame_is_the_same_however_it_is_chosen(self):
        trace = Trace().process().host("vkCreateDevice", T0, MS).host("vkCreateGraphicsPipelines", T0 + 30 * MS, 40 * MS)
        for frame, start in enumerate([5, 15, 25, 75, 85]):
            trace.command("a", T0 + start * MS, 2 * MS, frame=frame).command("b", T0 + (start + 2) * MS, 3 * MS, frame=frame)
        for i in range(9):
            trace.sample(T0 + i * 10 * MS, 10 * MS, {"reads": 10**i})
        worst = self.report(trace)["frames"][0]["worst"][0]
        self.assertEqual((worst["frame"], worst["end_ns"] - worst["start_ns"], len(worst["causes"])), (3, 50 * MS, 1))
        for options in ["--frames", "3"], ["--seconds", "0.03-0.076"]:
            report = self.report(trace, *options)
            self.assertEqual((report["frames"][0]["worst"], report["samples"][0]["value"]), ([worst], 11_111_000), options)

    @sanitizers.skip("limits the address space")
    def test_many_devices_with_few_frames_take_little_memory(self):
        trace = Trace().process()
        for device in range(4000):
            trace.command("k", T0, MS, frame=0, device=device)
        path = trace.write(self.scratch / "t.gpustamp")
        self.assert_status(harness.execute(["sh", "-c", 'ulimit -v 200000 && exec "$@"', "sh", harness.GPUSTAMP, "report", path]), 0)

    def test_a_device_without_a_whole_frame_is_left_out(self):
        trace = Trace().process().command("empty pass", T0, MS, kind="render_pass", frame=0)
        trace.command("k", T0, MS, frame=0, device=1, queue=1)
        self.assertEqual([frames["device"] for frames in self.report(trace)["frames"]], [1])

    def test_a_pass_counts_in_place_of_its_draws(self):
        trace = Trace().process().command("pass", T0, 5 * MS, kind="render_pass", frame=0)
        trace.command("draw", T0, MS, kind="draw", frame=0).command("post", T0 + 5 * MS, MS, frame=0)
        self.assertEqual(self.report(trace)["frames"][0]["worst"][0]["device_ns"], 6 * MS)

    def test_queues_may_report_a_frame_far_apart_and_devices_count_their_own(self):
        trace = Trace().process()
        for queue in (0, 1):
            for frame in range(500):
                trace.command("k", T0 + frame * 10 * MS + queue * MS, MS, frame=frame, queue=queue)
        trace.command("k", T0, MS, frame=2**64 - 1, device=1, queue=2).command("k", T0, MS, frame=3, device=1, queue=2)
        first, second = self.report(trace)["frames"]
        self.assertEqual((first["time"]["count"], first["time"]["max_ns"], first["device_time"]["mean_ns"]),
                         (500, 10 * MS, 2 * MS))
        self.assertEqual((second["device"], second["time"]["count"]), (1, 1))


class Kernels(report_case.TestCase):
    def test_runs_of_tiny_dispatches(self):
        trace, now = Trace().process(), T0
        for count, name in [(15, "few"), (100, "many"), (16, "enough")]:
            for _ in range(count):
                trace.command(name, now, 2 * US).command("tiny copy", now + 3 * US, US, kind="copy")
                now += 10 * US
            trace.command("large", now, 10 * US)
            now += 10 * US
        for _ in range(50):
            trace.command("far apart", now := now + 2 * MS, US)
        report = self.report(trace)
        self.assertEqual([report["launch_bound"][key] for key in ("runs", "dispatches", "busy_ns", "total_ns")],
                         [2, 116, 232 * US, 1144 * US])
        self.assertRegex(self.sentences(report, "launch_bound")[0], "116 dispatches .* has 100, from many at 0.0001 s")

    def test_transfer_share(self):
        trace = Trace().process().command("k", T0, 6 * MS).command("up", T0 + S, MS, kind="copy", bytes=2 * 10**6)
        trace.command("map", T0 + 2 * S, MS, kind="map", bytes=10**9)
        self.assertEqual(self.sentences(self.report(trace), "transfers"),
                         ["Transfers took 25.0% of the device time: 2.00 ms in 2 commands; those of known size "
                          "moved 2.00 MB at 2.00 GB/s."])

    def test_a_first_run_stands_out_only_against_its_own_size(self):
        trace = Trace().process()
        for i in (3, 1, 0, 2, 4):
            trace.command("cold", T0 + i * S, MS if i else 9 * MS, groups=(4, 1, 1))
            trace.command("larger", T0 + i * S, MS if i else 9 * MS, groups=(4 if i else 36, 1, 1))
            trace.command("erratic", T0 + i * S, {0: 9 * MS, 4: 9 * MS}.get(i, US))
            trace.command("tiny", T0 + i * S, US if i else 9 * US)
        self.assertEqual(self.sentences(self.report(trace), "first_runs"),
                         ["The first run of cold took 9.00 ms, 9.0x the 1.00 ms of later runs of its size."])
        self.assertEqual(self.report(trace, "--seconds", "0.5-")["first_runs"], [])

    def test_imbalance_between_ranks(self):
        trace = Trace()
        for rank, solve in [(10, 10), (2, 40), (1, 10), (0, 20)]:
            trace.process(pid=rank + 1, rank=str(rank)).command("same", T0, 80 * MS).command("solve", T0 + S, solve * MS)
        report = self.report(trace)
        self.assertEqual([(rank["rank"], rank["device_ns"] // MS) for rank in report["ranks"]],
                         [("0", 100), ("1", 90), ("2", 120), ("10", 90)])
        self.assertEqual(report["imbalance"],
                         {"slowest": "2", "fastest": "1", "above_mean": 0.2, "name": "solve", "name_ns": 30 * MS})
        self.assertRegex(self.text(trace), r"\n2 +alpha +2 +120 ms +120 ms +120.0%\n")
