"""Perfetto and Chrome files, read by this suite's own readers and by Perfetto's trace processor."""
import json
import random
import unittest
import unittest.mock

import harness
import killed
import traces
import viewers
from harness import Route

# What a slice shows by its title, track and position.
DRAWN = {"type", "api", "kind", "name", "pid", "device", "queue", "start_ns", "end_ns"}
NAMES = ['say "hi"\\', "<b>&amp;</b>", "line\nbreak\ttab", "\x1b[31m", "模糊 🔥", "%s%n", "x" * 4096]
needs_processor = unittest.skipUnless(viewers.TRACE_PROCESSOR, "GPUSTAMP_TRACE_PROCESSOR is not set")


class Cases:
    def view(self, trace):
        native = trace.write(self.scratch / "made.gpustamp") if isinstance(trace, traces.Trace) else trace
        self.records = harness.load_records(native)
        self.path = self.scratch / f"exported{self.extension}"
        self.gpustamp("export", native, "-o", self.path)
        return self.read(self.path)

    def assert_shows_records(self, view):
        """Each measured command is one slice, and each submission has one flow from where it was made."""
        commands = [record for record in self.records if record["type"] == "command" and "start_ns" in record]
        slices = view.row(None) + view.row("passes")
        self.assertTrue(commands)
        self.assertEqual(sorted((each.start, each.end, each.name) for each in slices),
                         sorted((record["start_ns"], record["end_ns"], record["name"]) for record in commands))
        by_key = {(each.start, each.end, each.name): each for each in slices}
        for record in commands:
            expected = viewers.flat_args({key: value for key, value in record.items() if key not in DRAWN})
            args = by_key[record["start_ns"], record["end_ns"], record["name"]].args
            self.assertEqual({key: args.get(key) for key in expected}, expected)
        self.assertEqual(len(view.flows), len({(each["pid"], each["queue"], each["submit"]) for each in commands}))
        for source, target in view.flows:
            self.assertEqual((source.pid, source.track, source.start, source.end),
                             (target.pid, None, int(target.args["submit_ns"]),
                              source.start + int(target.args.get("submit_call_ns", 0)) * (source.end > source.start)))

    def test_every_argument(self):
        trace = traces.Trace().process()
        trace.command("blur", 123_456_789_012_345, 501, submit_ns=123_456_789_000_001, variant="N=4", args="a=1",
                      code_hash="1234e567", groups=(4, 5, 6), group_size=(8, 2, 1), global_size=(32, 10, 6), frame=0,
                      labels=["a", "b"], counters={"n": 7, "ratio": 0.25}, queued_ns=5, submitted_ns=6, complete_ns=7,
                      local_memory_bytes=0, private_memory_bytes=16, command_buffer=2**63 + 5, end_ns=123_456_789_012_850)
        trace.command("copy", 2000, 100, kind="copy", bytes=4096)
        trace.command("huge", 2500, 0, groups=(2**33, 1, 1), group_size=(1, 1, 1), submit=2**40)
        for subpass in (0, 63, 64, 200, 2**40):
            trace.command("draw", 3000 + subpass % 999, 1, kind="draw", render_pass=0x20, framebuffer=0x30,
                          subpass=subpass)
        trace.command("whole", 9000, 50, kind="batch", stands_in=True)
        self.assert_shows_records(self.view(trace))

    def test_names_stay_text(self):
        trace = traces.Trace().process(program=NAMES[0])
        for i, name in enumerate([*NAMES, b"bad \xff\xc3"]):
            trace.command(name, 1000 * i + 1, 10, labels=[name], variant=name, counters={name: 1})
            trace.host("wait", 1000 * i + 20, 5, name=name)
        view = self.view(trace)
        self.assert_shows_records(view)
        self.assertEqual([each.name for each in view.row("labels")], [*NAMES, "bad \ufffd\ufffd"])
        self.assertEqual([each.args["name"] for each in view.named("wait")], [*NAMES, "bad \ufffd\ufffd"])
        self.assertEqual(view.processes, {100: NAMES[0]})

    def test_containers_have_their_own_track(self):
        trace = traces.Trace().process().command("pass", 100, 100, kind="render_pass", submit=0)
        trace.command("a", 110, 40, kind="draw", submit=0).command("b", 150, 40, kind="draw", submit=0)
        view = self.view(trace.command("whole", 300, 50, kind="batch", stands_in=True, submit=1))
        self.assertEqual(view.spans(None), [("a", 110, 150, 0), ("b", 150, 190, 0), ("whole", 300, 350, 0)])
        self.assertEqual(view.spans("passes"), [("pass", 100, 200, 0)])

    def test_labels_and_frames(self):
        trace = traces.Trace().process()
        for start, submit, frame, labels in [(100, 0, 0, ["all", "blur"]), (110, 0, 0, ["all", "blur"]),
                                             (120, 0, 0, ["all", "blur2"]), (130, 0, 0, ["all"]), (140, 0, 0, None),
                                             (200, 1, 0, ["all"]), (300, 2, 0, ["all"]), (400, 3, 1, ["all"])]:
            trace.command("k", start, 10, submit=submit, frame=frame, labels=labels)
        view = self.view(trace)
        self.assertEqual(view.spans("labels"), [("all", 100, 140, 0), ("blur", 100, 120, 1), ("blur2", 120, 130, 1),
                                                ("all", 200, 210, 0), ("all", 300, 310, 0), ("all", 400, 410, 0)])
        self.assertEqual(view.spans("frames"), [("frame 0", 100, 310, 0), ("frame 1", 400, 410, 0)])

    def test_an_opencl_label_spans_enqueues(self):
        trace = traces.Trace().process(api="opencl")
        for start in (100, 200):
            trace.command("k", start, 10, api="opencl", call="clEnqueueNDRangeKernel", labels=["step"], tid=101,
                          submit_ns=start - 5)
        view = self.view(trace)
        self.assertEqual(view.spans("labels"), [("step", 100, 210, 0)])
        self.assertEqual([(each.start, each.tid) for each in view.named("clEnqueueNDRangeKernel")],
                         [(95, 101), (195, 101)])

    def test_disorder_changes_no_time(self):
        choose, trace, calls = random.Random(7), traces.Trace().process(), []
        for i, start in enumerate(choose.sample(range(1000, 4000), 600)):
            trace.command(f"k{i}", start, choose.randrange(400), api="opencl", queue=1 + i % 2, frame=i // 9,
                          labels=choose.choices("ab", k=choose.randrange(4)), submit_ns=i + 1)
            calls.append((start, start + choose.randrange(1, 400)))
            trace.host("wait", start, calls[-1][1] - start)
        view = self.view(trace)
        self.assert_shows_records(view)
        self.assertEqual(sorted((each.start, each.end) for each in view.named("wait")), sorted(calls))
        commands, labels = view.row(None), view.row("labels")
        for each in labels + view.row("frames"):
            self.assertIn(each.start, {command.start for command in commands})
            self.assertIn(each.end, {command.end for command in commands})
        for command in (each for each in commands if each.end > each.start):
            for depth, name in enumerate(command.args["labels"].split(" > ") if "labels" in command.args else []):
                self.assertTrue(any((each.name, each.depth) == (name, depth) and each.start <= command.start
                                    and command.end <= each.end for each in labels), command)

    def test_unmeasured_and_lost(self):
        trace = traces.Trace().process().record("loss", count=2, reason="early").command("timed", 1000, 10)
        trace.command("skipped", 500, kind="batch", stands_in=True, unmeasured="no timestamps")
        trace.record("loss", count=40, reason="full")
        view = self.view(trace)
        self.assertEqual(view.spans(None), [("timed", 1000, 1010, 0)])
        self.assertEqual(view.spans("unmeasured"), [("skipped", 500, 500, 0)])
        self.assertEqual(view.row("unmeasured")[0].args["unmeasured"], "no timestamps")
        self.assertEqual([(each.start, each.args["count"], each.args["reason"]) for each in view.named("loss reported")],
                         [(1010, "40", "full")])
        if self.extension == ".json":
            self.assertEqual(view.processes, {100: "app: 42 records lost"})
        else:
            self.assertIn(b"42 records lost", self.path.read_bytes())

    def test_counter_tracks(self):
        trace = traces.Trace().process().record("counter", device=0, name="n", unit="bytes", description="Read")
        trace.command("a", 100, 10, counters={"n": 5, "r": 0.5}).command("b", 110, 10, counters={"n": 7, "r": -2})
        trace.command("inside", 115, 10, counters={"n": 99}).command("other", 105, 10, queue=1, counters={"n": 3})
        view = self.view(trace.command("c", 200, 10, counters={"n": 2**63, "r": float("nan")}))
        self.assertEqual(view.levels("n"), [(100, 110, 5), (110, 120, 7), (200, 210, unittest.mock.ANY)])
        self.assertAlmostEqual(view.levels("n")[2][2] / 2**63, 1)
        self.assertEqual(view.levels("r"), [(100, 110, 0.5), (110, 120, -2)])
        self.assertEqual(view.levels("n, queue 1"), [(105, 115, 3)])

    def test_a_counter_falls_to_zero_only_in_a_gap(self):
        trace = traces.Trace().process()
        for start, value in (100, 1), (110, 2), (130, 3):
            trace.command("k", start, 10, counters={"n": value})
        self.assertEqual(self.view(trace).counters["n"], [(100, 1), (110, 2), (120, 0), (130, 3), (140, 0)])

    def test_a_submit_call_is_a_slice_once(self):
        trace = traces.Trace().process().command("quick", 1000, 10, submit_ns=900, submit_call_ns=40)
        trace.command("slow", 90_000, 10, submit_ns=2000, submit_call_ns=60_000).host("vkQueueSubmit", 2000, 60_000)
        view = self.view(trace)
        self.assertEqual(sorted((source.start, source.end, target.name) for source, target in view.flows),
                         [(900, 940, "quick"), (2000, 2000, "slow")])
        self.assertEqual([(each.start, each.end) for each in view.named("vkQueueSubmit")], [(2000, 62_000)])

    def test_samples_are_counter_tracks(self):
        trace = traces.Trace().process().record("counter", device=0, name="busy", unit="percent", scope="device")
        trace.sample(100, 10, {"reads": 5}, {"busy": 12.5}).sample(110, 10, {"reads": 7}, {"busy": 50.0})
        view = self.view(trace.command("k", 100, 5).sample(100, 20, {"reads": 9}, device=1))
        self.assertEqual(view.levels("reads"), [(100, 110, 5), (110, 120, 7)])
        self.assertEqual(view.levels("busy"), [(100, 110, 12.5), (110, 120, 50)])
        self.assertEqual(view.levels("reads, device 1"), [(100, 120, 9)])
        self.assertEqual(next(record for record in self.records if record["type"] == "sample"),
                         {"type": "sample", "pid": 100, "source": "test", "device": 0, "start_ns": 100, "end_ns": 110,
                          "counters": {"reads": 5, "busy": 12.5}})

    def test_equal_pids_stay_apart(self):
        trace = traces.Trace()
        for start in (100, 200):
            for number, host in enumerate(["alpha", "alpha", "beta"]):
                trace.process(id=number + 1, host=host, rank=str(number))
                trace.command(f"k{number}", start + number, 50, frame=0, submit=start).host("wait", start + number, 60)
        view = self.view(trace)
        self.assertEqual({(each.name, view.processes[each.pid]) for each in view.row(None)},
                         {("k0", "app rank 0"), ("k1", "app rank 1 (pid 100)"), ("k2", "app rank 2 on beta (pid 100)")})
        self.assertEqual(view.named("k0")[0].pid, 100)
        self.assertEqual(view.spans("frames"), [("frame 0", 100 + i, 250 + i, 0) for i in range(3)])
        self.assertEqual(len({each.tid for each in view.named("wait") if each.track is None}), 3)
        self.assertEqual([source.pid == target.pid for source, target in view.flows], [True] * 6)

    def test_queue_names(self):
        trace = traces.Trace().process().record("object", handle=9, object_type="queue", name="upload", time_ns=1)
        trace.record("queue", queue=1, handle=9, api="vulkan").command("k", 100, 10, queue=1)
        self.assertRegex(self.view(trace).named("k")[0].track, "^Vulkan queue 1: upload")

    def test_a_late_queue_record_splits_no_track(self):
        trace = traces.Trace().process().command("k", 100, 10, queue=1, frame=0)
        trace.record("queue", queue=1, handle=9, api="vulkan", name="compute").command("k", 200, 10, queue=1, frame=0)
        view = self.view(trace)
        self.assertEqual(len({each.track for each in view.named("k")}), 1)
        self.assertEqual(view.spans("frames"), [("frame 0", 100, 210, 0)])

    def test_a_queue_is_renamed(self):
        trace = traces.Trace().process().record("queue", queue=1, handle=9, api="vulkan").command("a", 100, 10, queue=1)
        trace.record("object", handle=9, object_type="queue", name="upload", time_ns=150).command("b", 200, 10, queue=1)
        self.assertRegex(self.view(trace).named("b")[0].track, "^Vulkan queue 1: upload")

    def test_no_records(self):
        self.gpustamp("run", "-o", f"none{self.extension}", "true")
        self.assertEqual(self.read(self.scratch / f"none{self.extension}").slices, [])

    def test_samples(self):
        for sample, options in [("compute", ["--counters", "statistics"]), ("render", []), ("opencl", [])]:
            with self.subTest(sample):
                if sample == "opencl":
                    self.require_opencl_times()
                self.gpustamp("run", "-o", "real.gpustamp", *options, "--", harness.sample(sample))
                view = self.view(self.scratch / "real.gpustamp")
                self.assert_shows_records(view)
                calls = [record for record in self.records if record["type"] == "host"]
                self.assertLessEqual({(call["call"], call["start_ns"], call["end_ns"]) for call in calls},
                                     {(each.name, each.start, each.end) for each in view.slices})

    def test_written_by_the_library_and_the_launcher(self):
        expected = self.run_program([harness.sample("compute")], Route.VULKAN_BY_NAME).commands()
        by_library, by_launcher = (self.scratch / f"{name}{self.extension}" for name in "ab")
        self.run_program([harness.sample("compute")], Route.VULKAN_BY_NAME, output=None,
                         env={"GPUSTAMP_OUTPUT": by_library})
        self.gpustamp("run", "-o", by_launcher, harness.sample("compute"))
        for path in (by_library, by_launcher):
            view = self.read(path)
            self.assertEqual([each.name for each in view.row(None)], [record["name"] for record in expected])
            self.assertEqual([each for each in view.slices if each.end is None], [])
            if self.extension == ".json":
                json.loads(path.read_bytes())

    def test_killed(self):
        path = killed.write(self.scratch / f"killed{self.extension}", 1000)
        self.assertEqual(len(self.read(path).row(None)), 1000)


class Chrome(Cases, harness.TestCase):
    extension, read = ".json", staticmethod(viewers.read_chrome)

    def test_object_names(self):
        trace = traces.Trace().process().record("object", handle=16, object_type="framebuffer", name="hdr", time_ns=5)
        self.assertEqual([(each.start, each.args) for each in self.view(trace).named("object named")],
                         [(5, {"object_type": "framebuffer", "handle": "0x10", "name": "hdr"})])


class Perfetto(Cases, harness.TestCase):
    extension, read = ".pftrace", staticmethod(viewers.read_perfetto)

    def messages(self, field):
        return [message for packet in viewers.decode(self.path) for message in packet[field]]

    def test_a_key_without_a_value(self):
        self.view(traces.Trace().process().command("whole", 1, 1, kind="batch", stands_in=True))
        self.assertIn({"name": ["stands_in"]}, self.messages("gpu_render_stage_event")[0]["extra_data"])

    def test_a_context_for_each_api(self):
        self.view(traces.Trace().process().command("a", 1, 1).command("b", 2, 1, api="opencl", queue=1))
        self.assertEqual([(context.one("pid"), context.one("api")) for data in self.messages("interned_data")
                          for context in data["graphics_contexts"]], [(100, "VULKAN"), (100, "OPEN_CL")])

    def test_clocks(self):
        view = self.view(traces.Trace().process(boot_offset_ns=5000).command("k", 100, 10))
        self.assertEqual(view.spans(None), [("k", 100, 110, 0)])
        self.assertEqual({clock.one("clock_id"): clock.one("timestamp")
                          for clock in self.messages("clock_snapshot")[0]["clocks"]},
                         {1: traces.WALL_OFFSET_NS, 3: 0, 6: 5000})

    def test_equal_handles_stay_apart(self):
        view = self.view(renames())
        names = [event.one("object_name") for event in self.messages("vulkan_api_event")]
        theirs = self.messages("gpu_render_stage_event")[-1].one("command_buffer_handle")
        self.assertEqual([name.one("name") for name in names if name.one("object") == theirs], ["theirs"])
        self.assertEqual({each.args["command_buffer"] for each in view.row(None)}, {"0x10"})


def renames():
    """Names that arrive before and after their commands, and a second process with the same handles."""
    trace = traces.Trace().process()
    trace.record("object", handle=16, object_type="command_buffer", name="second", time_ns=150)
    for start in (100, 200):
        trace.command("draw", start, 10, kind="draw", command_buffer=16, render_pass=32, framebuffer=48)
    for handle, kind, name in [(16, "command_buffer", "first"), (32, "render_pass", "main"), (48, "framebuffer", "hdr")]:
        trace.record("object", handle=handle, object_type=kind, name=name, time_ns=50)
    trace.process(pid=101).record("object", handle=16, object_type="command_buffer", name="theirs", time_ns=160)
    return trace.command("draw", 300, 10, kind="draw", command_buffer=16, render_pass=32, tid=101)


@needs_processor
class ChromeInProcessor(Cases, harness.TestCase):
    extension, read = ".json", staticmethod(viewers.read_with_processor)


@needs_processor
class PerfettoInProcessor(Cases, harness.TestCase):
    extension, read = ".pftrace", staticmethod(viewers.read_with_processor)

    def test_debug_names_follow_renames(self):
        self.assertEqual([[each.args.get(f"{key}_name", "") for key in ("command_buffer", "render_pass", "render_target")]
                          for each in self.view(renames()).row(None)],
                         [["first", "main", "hdr"], ["second", "main", "hdr"], ["theirs", "", ""]])

    def test_descriptions(self):
        trace = traces.Trace().process().record("counter", device=0, name="n", unit="bytes_per_second", description="Read")
        trace.command("k", 100, 10, counters={"n": 1}).process(pid=101, device="Other GPU", api="opencl")
        args = self.view(trace.command("c", 200, 10, kind="copy", api="opencl", tid=101)).named("k")[0].args
        self.assertEqual((args["kernel_name"], args["render_stage_category"], args["description"]),
                         ("k", "2", "A compute dispatch or a kernel"))
        self.assertEqual(viewers.query(self.path, gpus="gpu, name FROM gpu",
                                       counters="name, unit, description FROM gpu_counter_track",
                                       queues="name, description FROM gpu_track"),
                         {"gpus": [[0, "Test GPU"], [1, "Other GPU"]],
                          "counters": [["n", "B/s", "Read"]],
                          "queues": [["Vulkan queue 0, app 100", "Test GPU"], ["OpenCL queue 0, app 101", "Other GPU"]]})

    def test_joined_files_line_up_on_boot_time(self):
        parts = []
        for pid in (100, 101):
            trace = traces.Trace().process(pid=pid, boot_offset_ns=5000)
            self.view(trace.command("k", pid, 10, tid=pid, labels=["a"], counters={f"n{pid}": pid}))
            parts.append(self.path.read_bytes())
        self.path.write_bytes(b"".join(parts))
        view = self.read(self.path)
        self.assertEqual([(source.pid, target.pid) for source, target in view.flows], [(100, 100), (101, 101)])
        self.assertEqual(view.levels("n101"), [(101, 111, 101)])
        self.assertEqual(viewers.query(self.path, times="ts FROM gpu_slice")["times"], [[5100], [5101]])

    def test_lines_up_with_a_system_trace(self):
        self.view(traces.Trace().process(boot_offset_ns=5000).command("k", 2000, 10))
        snapshots = "".join(f"packet {{ sequence_id: 1 clock_snapshot {{ clocks {{ clock_id: 6 timestamp: {ns + 5000} }} "
                            f"clocks {{ clock_id: 3 timestamp: {ns} }} }} }}" for ns in (1000, 9000))
        system = snapshots + """
            packet { sequence_id: 1 track_descriptor { uuid: 1 thread { pid: 100 tid: 100 } } }
            packet { sequence_id: 1 timestamp: 6500 track_event { type: INSTANT track_uuid: 1 name: "woken" } }"""
        self.path.write_bytes(self.path.read_bytes() + viewers.protoc("--encode", system.encode()))
        view = self.read(self.path)
        self.assertEqual(sorted((each.start, each.name, each.tid) for each in view.slices),
                         [(1500, "woken", 100), (2000, "k", None), (2000, "submit", 100)])
