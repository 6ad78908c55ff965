"""End to end on the machine's own drivers: every route in, and the truth of what comes out."""
import collections
import re
import shutil
import sys

import harness
from harness import Route

VULKAN_ROUTES = [Route.LAUNCHER, Route.VULKAN_BY_NAME, Route.VULKAN_IMPLICIT]

Sample = collections.namedtuple("Sample", "api routes stdout names calls")
SAMPLES = {
    "compute": Sample(
        "vulkan", VULKAN_ROUTES, "compute: 20 blur passes, histogram correct\n",
        {"blur_h": 20, "blur_v": 20, "histogram": 1},
        {("dispatch", "vkCmdDispatch"): 41, ("copy", "vkCmdCopyBuffer"): 1, ("fill", "vkCmdFillBuffer"): 1}),
    "render": Sample(
        "vulkan", VULKAN_ROUTES, "render: 10 frames, pixels correct\n",
        {"sky": 10, "fractal": 10, "sprite": 40},
        {("draw", "vkCmdDraw"): 60, ("copy", "vkCmdCopyImageToBuffer"): 1}),
    "opencl": Sample(
        "opencl", harness.OPENCL_ROUTES, "opencl: 10 multiplications, products correct\n",
        {"multiply_strided": 5, "transpose": 1, "multiply_rows": 5},
        {("dispatch", "clEnqueueNDRangeKernel"): 11, ("copy", "clEnqueueWriteBuffer"): 2,
         ("copy", "clEnqueueReadBuffer"): 2, ("fill", "clEnqueueFillBuffer"): 2}),
}


class SampleCase(harness.TestCase):
    def run_sample(self, name, route, **options):
        return self.run_program([harness.sample(name)], route, api=SAMPLES[name].api, **options)

    def assert_exact(self, name, run):
        sample = SAMPLES[name]
        self.assertEqual(run.stdout, sample.stdout)
        self.assert_all_timed(run)
        self.assertEqual(run.count("api"), {sample.api: len(run.commands())})
        self.assertEqual(run.names("dispatch") | run.names("draw"), sample.names)
        self.assertEqual(collections.Counter((record["kind"], record["call"]) for record in run.commands()),
                         sample.calls)

    def check_every_route(self, **options):
        for name, sample in SAMPLES.items():
            for route in sample.routes:
                with self.subTest(sample=name, route=route.name):
                    self.assert_exact(name, self.run_sample(name, route, **options))

    def assert_values(self, records, **expected):
        self.assertTrue(records)
        for record in records:
            self.assertEqual({key: record.get(key) for key in expected}, expected)


class Routes(SampleCase):
    def test_bare_samples_pass_their_own_checks(self):
        for name, sample in SAMPLES.items():
            with self.subTest(name):
                self.assertEqual(self.run_sample(name, Route.BARE).stdout, sample.stdout)

    def test_json_lines_by_every_route(self):
        self.check_every_route(output=".jsonl")

    def test_native_trace_by_every_route(self):
        self.check_every_route(output=".gpustamp")

    def test_no_setting_gives_a_trace_and_a_summary(self):
        for name, route in ("compute", Route.VULKAN_BY_NAME), ("opencl", Route.OPENCL_SHIM):
            with self.subTest(name):
                run = self.run_sample(name, route, output=None)
                run.records = harness.load_records(self.scratch / f"gpustamp-sample-{name}-{run.pid}.gpustamp")
                self.assert_exact(name, run)
                for kernel in SAMPLES[name].names:
                    self.assertIn(kernel, run.stderr)

    def test_disable_turns_every_route_off(self):
        for name in "compute", "opencl":
            for route in SAMPLES[name].routes:
                with self.subTest(sample=name, route=route.name):
                    run = self.run_sample(name, route, env={"GPUSTAMP_DISABLE": "1"})
                    self.assertEqual((run.stdout, run.commands()), (SAMPLES[name].stdout, []))

    def test_launcher_gathers_child_processes(self):
        script = ["sh", "-ec", 'for sample; do "$sample"; done', "sh", *map(harness.sample, SAMPLES)]
        run = self.run_program(script, Route.LAUNCHER, output=".gpustamp", api="vulkan")
        self.assertEqual(sorted(run.count("pid").values()),
                         sorted(sum(sample.calls.values()) for sample in SAMPLES.values()))


class Contents(SampleCase):
    def test_compute_sizes_labels_and_submits(self):
        run = self.run_sample("compute", Route.VULKAN_BY_NAME)
        self.assert_values(run.commands("dispatch"), groups=[16, 32, 1], group_size=[16, 8, 1], pid=run.pid,
                           tid=run.pid)
        self.assert_values(run.commands(name="blur_h") + run.commands(name="blur_v"), labels=["blur"])
        self.assert_values(run.commands(name="histogram"), labels=["measure"])
        self.assert_values(run.commands("copy"), labels=["upload"], bytes=256 * 256 * 4)
        self.assert_values(run.commands("fill"), labels=["measure"], bytes=256 * 4)
        self.assertEqual([count for _, count in sorted(run.count("submit").items())], [1] + [2] * 21)

    def test_render_labels_nest(self):
        run = self.run_sample("render", Route.VULKAN_BY_NAME)
        self.assert_values(run.commands(name="sky") + run.commands(name="fractal"), labels=["frame", "scene"])
        self.assert_values(run.commands(name="sprite"), labels=["frame", "overlay"])

    def test_opencl_sizes(self):
        run = self.run_sample("opencl", Route.OPENCL_SHIM)
        self.assert_values(run.commands("dispatch"), global_size=[256, 256, 1], group_size=[8, 8, 1], pid=run.pid)
        self.assert_values(run.commands("copy") + run.commands("fill"), bytes=256 * 256 * 4)


class Validation(SampleCase):
    def test_vulkan_samples_raise_no_message(self):
        for name in "compute", "render":
            with self.subTest(sample=name, route="BARE"):
                self.run_sample(name, Route.BARE, validate=True)
            for route in VULKAN_ROUTES:
                with self.subTest(sample=name, route=route.name):
                    self.assert_exact(name, self.run_sample(name, route, validate=True))

    def test_validation_is_beneath_the_profiler_and_catches_a_hazard(self):
        for route in VULKAN_ROUTES:
            with self.subTest(route.name):
                run = self.run_program([harness.program("racing-fills")], route, validate="collect",
                                       env={"VK_LOADER_DEBUG": "layer"})
                self.assertIn("WRITE-AFTER-WRITE", "".join(run.validation_messages).replace("_", "-"))
                self.assertEqual(run.count("kind"), {"fill": 2})
                stack = run.stderr.partition("vkCreateDevice layer callstack")[2].partition("<Device>")[0]
                layers = re.findall(rf"\b({harness.LAYER}|{harness.VALIDATION_LAYER})$", stack, re.MULTILINE)
                self.assertEqual(layers, [harness.LAYER, harness.VALIDATION_LAYER], stack)


class Timeline(harness.TestCase):
    ROUNDS = 60

    def run_both_apis(self, route=Route.LAUNCHER, steps=(1000, 1000), **options):
        self.require_opencl_times()
        run = self.run_program([harness.program("bracketed"), self.ROUNDS, *steps], route, **options)
        self.assert_all_timed(run)
        self.assertEqual(run.count("api"), {"vulkan": 2 * self.ROUNDS, "opencl": 2 * self.ROUNDS})
        return run

    def assert_inside_brackets(self, run):
        """The program takes turns between the APIs, so this also orders them on one timeline."""
        records = sorted(run.commands(), key=lambda record: record["start_ns"])
        for line, record in zip(run.stdout.splitlines(), records, strict=True):
            api, name, before_ns, after_ns = line.split()
            self.assertEqual((record["api"], record["name"]), (api, name))
            self.assertLessEqual(int(before_ns), record["submit_ns"], record)
            self.assertLessEqual(record["end_ns"], int(after_ns), record)
            self.assertAlmostEqual(record["duration_ns"], record["end_ns"] - record["start_ns"],
                                   delta=1000 + record["duration_ns"] // 100, msg=record)

    def test_each_record_lies_inside_the_hosts_bracket(self):
        self.assert_inside_brackets(self.run_both_apis())

    def test_both_apis_share_one_trace_without_the_launcher(self):
        shim = harness.route_environment(Route.OPENCL_SHIM, self.scratch)
        run = self.run_both_apis(Route.VULKAN_BY_NAME, env=shim, output=".gpustamp")
        self.assertEqual(list(self.scratch.glob("*.gpustamp")), [run.trace])
        self.assertEqual(len(run.count("device")), 2)
        self.assert_inside_brackets(run)

    def shortest_ns(self, api, steps):
        run = self.run_both_apis(steps=(steps, 1) if api == "vulkan" else (1, steps),
                                 env={"LP_NUM_THREADS": "0", "POCL_MAX_PTHREAD_COUNT": "1"})
        return [min(record["duration_ns"] for record in run.commands(api=api, name=name))
                for name in ("light", "heavy")]

    def test_four_times_the_work_takes_about_four_times_as_long(self):
        # The work doubles until it dwarfs a launch. It then still fits in one scheduler slice, so on a
        # loaded machine the shortest of many single-threaded runs is undisturbed.
        for api in "vulkan", "opencl":
            with self.subTest(api):
                for power in range(9, 20):
                    light, heavy = self.shortest_ns(api, 2 ** power)
                    if heavy > 700_000:
                        break
                self.assertTrue(3 < heavy / light < 5, f"{light} ns, then {heavy} ns")


class Packets(SampleCase):
    LINE = re.compile(r"Timestamp (\d+), packet \d+: global start: (\d+), global end: (\d+), "
                      r"context start: (\d+), context end: (\d+)\n")

    def check_lines(self, name, route):
        run = self.run_sample(name, route, env={"PrintTimestampPacketContents": "1"})
        self.assertEqual(self.LINE.sub("", run.stdout), SAMPLES[name].stdout)
        packets = sorted((tuple(map(int, line)) for line in self.LINE.findall(run.stdout)),
                         key=lambda packet: packet[1:3])
        records = sorted(run.commands(), key=lambda record: (record["start_ns"], record["end_ns"]))
        self.assertEqual(len(packets), sum(SAMPLES[name].calls.values()))

        earlier = collections.Counter()
        for (index, start_ns, end_ns, start_ticks, end_ticks), record in zip(packets, records, strict=True):
            self.assertEqual((start_ns, end_ns), (record["start_ns"], record["end_ns"]))
            self.assertEqual(index, earlier[record["submit"]] if record["api"] == "vulkan" else 0, record)
            earlier[record.get("submit")] += 1
            # OpenCL's ticks are nanoseconds, and so are lavapipe's.
            if record["api"] == "opencl" or harness.is_default_driver("vulkan"):
                self.assertEqual(end_ticks - start_ticks, record["duration_ns"])

    def test_vulkan_lines_match_the_records(self):
        self.check_lines("compute", Route.VULKAN_BY_NAME)

    def test_opencl_lines_match_the_records(self):
        self.require_opencl_times()
        self.check_lines("opencl", Route.OPENCL_SHIM)


class Elsewhere(SampleCase):
    def test_installed_to_a_prefix(self):
        self.require_unmoved_build()
        prefix = self.scratch / "a prefix"
        self.run_program(["cmake", "--install", harness.BUILD, "--prefix", prefix])
        self.check_every_route(tree=prefix)
        self.assertEqual((prefix / "share/gpustamp/vendors/gpustamp.icd").read_text().strip(),
                         str(prefix / "lib/libgpustamp.so"))

    def test_suites_run_from_a_copied_build_tree(self):
        copy = self.scratch / "copy"
        for folder in "bin", "lib", "share", "tests":
            shutil.copytree(harness.BUILD / folder, copy / folder, ignore=shutil.ignore_patterns("CMakeFiles"))
        self.run_program([sys.executable, copy / "tests/run", "driver/", "-k", "json_lines_by_every_route"])
        # The original still exists here, so also check which library the launcher picks.
        for name in "compute", "opencl":
            run = self.run_sample(name, Route.LAUNCHER, tree=copy, env={"LD_DEBUG": "files"})
            loaded = set(re.findall(r"calling init: (.*libgpustamp.*)", run.stderr))
            self.assertEqual({path.startswith(str(copy)) for path in loaded}, {True}, loaded)
