"""`analyze` and `counters --inventory`, on inventories from files."""
import json
import os

import cli_support

SAMPLING = "public-dispatch-counter-sampling"
METAL_FALLBACK = "stage-timestamps-plus-xcode-gpu-trace"
EXPLAINING = ["GPU Occupancy", "Device Memory Read Bytes", "ALU Limiter"]


def inventory(workload="metal", apple9=True, stage=True, dispatch=False, **sets):
    return {"schema_version": 1, "workload": f"{workload}-counter-info",
            "device": {"name": "Apple M4", "gpu_families": {"apple9": apple9}},
            "sampling_points": {"stage_boundary": stage, "draw_boundary": False, "dispatch_boundary": dispatch,
                                "tile_dispatch_boundary": False, "blit_boundary": False},
            "counter_sets": [{"name": name, "counters": counters}
                             for name, counters in ({"timestamp": ["GPUTimestamp"]} | sets).items()]}


class Inventories(cli_support.TestCase):
    def save(self, value):
        return self.write("in.json", json.dumps(value, indent=1).encode())

    def analyze(self, value):
        return json.loads(self.gpustamp("analyze", self.save(value)).stdout)

    def test_metal_with_timestamps_only(self):
        self.write("out.json")
        self.assertEqual(self.gpustamp("analyze", self.save(inventory()), "out.json").stdout, "")
        analysis = json.loads((self.scratch / "out.json").read_text())
        self.assertEqual(analysis["capabilities"],
                         {"timestamp": True, "occupancy": False, "bandwidth": False, "limiter_or_stall": False})
        self.assertEqual(analysis["instrumentation"], {"stage_timestamps_available": True, "selected": METAL_FALLBACK,
                                                       "dispatch_performance_counters_available": False})
        self.assertEqual(self.files(), ["in.json", "out.json"])

    def test_metal_with_performance_counters(self):
        analysis = self.analyze(inventory(dispatch=True, performance=EXPLAINING))
        self.assertEqual(analysis["capabilities"],
                         {"timestamp": True, "occupancy": True, "bandwidth": True, "limiter_or_stall": True})
        self.assertEqual(analysis["instrumentation"], {"stage_timestamps_available": True, "selected": SAMPLING,
                                                       "dispatch_performance_counters_available": True})

    def test_metal_that_is_not_apple9_is_refused(self):
        for value in inventory(apple9=False), inventory() | {"device": {}}, [inventory(), inventory(apple9="true")]:
            self.refused("refused: .*apple9", "analyze", self.save(value), "out.json")
        self.write("out.json")
        self.refused("apple9", "analyze", "in.json", "out.json")

    def test_fallbacks_in_an_array(self):
        wide = {"counter_details": [{"name": "EU Stall", "scope": "command_buffer"}]}
        cases = [(inventory(performance=EXPLAINING), METAL_FALLBACK),
                 (inventory(stage=False), "none"),
                 (inventory(timestamp=[]), "none"),
                 (inventory("vulkan", False, dispatch=True, statistics=["n"]), "dispatch-timestamps-plus-statistics"),
                 (inventory("vulkan", dispatch=True, statistics=[]), "dispatch-timestamps"),
                 (inventory("vulkan", dispatch=True, more=["EU Stall"]), SAMPLING),
                 (inventory("vulkan", dispatch=True, more=["EU Stall"]) | wide, "dispatch-timestamps"),
                 (inventory("opencl", dispatch=True), "dispatch-timestamps"),
                 (inventory("opencl"), "none")]
        self.assertEqual([analysis["instrumentation"]["selected"] for analysis in self.analyze([c for c, _ in cases])],
                         [selected for _, selected in cases])
        self.assertEqual(self.analyze([]), [])

    def test_crlf_and_a_byte_order_mark(self):
        path = self.save(inventory(dispatch=True, performance=EXPLAINING))
        other = self.write("windows.json", b"\xef\xbb\xbf\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.gpustamp("analyze", other).stdout, self.gpustamp("analyze", path).stdout)

    def test_bad_inventories(self):
        for message, text in [("line 1 is not JSON", b""), ("line 2 is not JSON", b'{\n"a"'), ("not JSON", b"\xff\xfe{\0"),
                              ("not JSON", b"[" * 100_000), ("duplicate", b'{"a":1,"a":2}'),
                              ("larger than 4 MiB", b" " * (4 << 20) + b"[]")]:
            with self.subTest(message):
                self.refused(message, "analyze", self.write("in.json", text), "out.json")
        for message, change in [
                ("schema_version must be 1", {"schema_version": 2}), ("one of .*metal-counter-info", {"workload": "x"}),
                ("sampling_points must", {"sampling_points": None}),
                ("stage_boundary must be true or false", {"sampling_points": {"stage_boundary": "yes"}}),
                ("counter_sets must", {"counter_sets": {}}), (r"counter_sets\[0] needs", {"counter_sets": [3]}),
                ("at most 4096 sets", {"counter_sets": [{"name": "s", "counters": []}] * 4097}),
                (r"counters\[1] must be a name", {"counter_sets": [{"name": "s", "counters": ["a", 1]}]}),
                (r"counter_details\[0] needs", {"counter_details": [{}]})]:
            with self.subTest(message):
                self.refused(message, "analyze", self.save(inventory() | change), "out.json")
        self.refused("inventory 2: .*object", "analyze", self.save([inventory(), 1]))
        self.refused("more than 256", "analyze", self.save([inventory()] * 257))
        self.refused("cannot read missing.json", "analyze", "missing.json")
        self.refused("cannot read .*directory", "counters", "--inventory", ".")

    def test_the_output_is_never_the_input(self):
        os.symlink(self.save(inventory()), self.scratch / "link.json")
        for output in "in.json", "link.json":
            self.refused("will not replace", "analyze", "in.json", output)
        self.refused("cannot write", "analyze", "in.json", "no/out.json")
        self.refused("at most one output", "analyze", "in.json", "a.json", "b.json")

    def test_a_plan_takes_the_fewest_sets(self):
        path = self.save(inventory(greedy=list("abde"), left=list("abc"), right=list("def")))
        self.assertEqual(self.gpustamp("counters", "--inventory", path, "--plan", "?").stdout.replace("\n    ", " "),
                         "Apple M4 (metal): 6 counters in 2 passes\n  pass 0, set left: a b c\n  pass 1, set right: d e f\n")
        self.assertRegex(self.gpustamp("counters", "--inventory", path).stdout, r"\na +- +- +- +\d +greedy,left +-\n")

    def test_auto_agrees_with_the_analysis(self):
        for dispatch, expected in (True, sorted(EXPLAINING)), (False, ["runs"]):
            path = self.save(inventory(dispatch=dispatch, performance=[*EXPLAINING, "Waves"], statistics=["runs"]))
            lines = self.gpustamp("counters", "--inventory", path, "--plan", "auto").stdout.splitlines()
            self.assertEqual([line.strip() for line in lines[2:]], expected)

    def test_an_unknown_counter_gets_the_nearest(self):
        path = self.save(inventory(performance=EXPLAINING))
        run = self.gpustamp("counters", "--inventory", path, "--plan", "GPU Ocupancy", status=2)
        self.assertIn('no counter "GPU Ocupancy"; the nearest: "GPU Occupancy"', run.stdout)
        self.assertIn("no device has", run.stderr)
        self.refused("--plan needs", "counters", "--plan", ",")

    def test_the_pass_setting(self):
        self.assertRegex(self.gpustamp("settings", "--counter-pass", "0").stdout, r"counter_pass +0 ")
        for value in "x", "1.5", "4294967295":
            self.refused("a whole number from 0", "run", "--counter-pass", value, "true")

    def test_names_stay_text(self):
        path = self.save(inventory(**{"s\x1b[2J": ["c\x1b[2J"]}) | {"device": {"name": "d\x1b[2J"}})
        for plan in [], ["--plan", "all,x"]:
            run = self.gpustamp("counters", "--inventory", path, *plan, status=None)
            self.assertNotIn("\x1b", run.stdout + run.stderr)
            self.assertIn("c\\x1b[2J", run.stdout)
