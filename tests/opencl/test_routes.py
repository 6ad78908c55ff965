"""The ways in, alone and together: the platforms of a bare run, and each command once."""
import ctypes
import itertools
import re
import shutil
import sys
from pathlib import Path

import harness
from harness import OPENCL_ROUTES, Route
from opencl_case import FAKE_DRIVER, OpenCLCase

FILLS = {"clEnqueueFillBuffer": 3}
CL_INVALID_VALUE = -30
OPEN_LOADERS = Path(__file__).with_name("open_loaders.py")


class RouteCase(OpenCLCase):
    def copy(self, library, folder):
        (self.scratch / folder).mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(library, self.scratch / folder))

    def fakes(self, *names):
        """Copies of the fake driver, whose platforms have these names."""
        return {name: self.copy(FAKE_DRIVER, f"fake-{name}") for name in names}

    def loader(self):
        run = self.scenario("platforms", route=Route.BARE, env={"LD_DEBUG": "files"})
        return Path(re.search(r"calling init: (.*/libOpenCL\.so.*)", run.stderr)[1])

    def assert_as_bare(self, route, vendors, env, bare_env=None, names=FILLS):
        for scenario in "platforms", "fills":
            bare = self.scenario(scenario, route=Route.BARE, vendors=vendors, env=bare_env)
            run = self.scenario(scenario, route=route, vendors=vendors, env=env)
            self.assertEqual(run.stdout, bare.stdout)
        self.assertEqual(run.names(), names)
        self.assertEqual(self.timed_names(run), names)
        self.assertLessEqual(set(self.scratch.glob(f"{run.trace.stem}.*")), {run.trace})
        return run


class Combinations(RouteCase):
    def check(self, driver_library, layer_library, extra_env, names):
        fakes = self.fakes("a", "b")
        vendors = self.vendor_folder(**fakes)
        drivers = {
            "none": {},
            "private": {"OCL_ICD_VENDORS": self.vendor_folder(gpustamp=driver_library, second=self.copy(
                harness.LIBRARY, "second")), "GPUSTAMP_OPENCL_VENDORS": vendors},
            "drop-in": {"OCL_ICD_VENDORS": self.vendor_folder(gpustamp=driver_library, **fakes),
                        "GPUSTAMP_ENABLE": "1"}}
        layers = {"none": {}, "layer": {"OPENCL_LAYERS": layer_library},
                  "two layers": {"OPENCL_LAYERS": f"{layer_library}:{self.copy(harness.LIBRARY, 'third')}"}}
        for driver, layer, route in itertools.product(drivers, layers, (Route.AS_GIVEN, Route.LAUNCHER)):
            if (driver, layer, route) != ("none", "none", Route.AS_GIVEN):
                with self.subTest(driver=driver, layer=layer, route=route.name):
                    self.assert_as_bare(route, vendors, drivers[driver] | layers[layer] | extra_env, names=names)

    def test_one_library(self):
        self.check(harness.LIBRARY, harness.LIBRARY, {}, FILLS)

    def test_a_copy_of_the_library_for_each_route(self):
        self.check(self.copy(harness.LIBRARY, "driver"), self.copy(harness.LIBRARY, "layer"), {}, FILLS)

    def test_disabled(self):
        self.check(harness.LIBRARY, harness.LIBRARY, {"GPUSTAMP_DISABLE": "1"}, {})

    def test_on_the_real_driver(self):
        layer = {"OPENCL_LAYERS": self.copy(harness.LIBRARY, "layer")}
        for route in OPENCL_ROUTES:
            with self.subTest(route.name):
                self.assertEqual(self.scenario("poll_and_exit", route=route, env=layer).names(), {"first": 100})

    def test_a_platform_that_only_the_layer_finds(self):
        fakes = self.fakes("a", "b")
        script = ("import ctypes, os, runpy, sys; _, first, vendors, layer, *sys.argv = sys.argv;"
                  "ctypes.CDLL(first).clGetPlatformIDs(0, None, (ctypes.c_uint * 1)());"
                  "os.environ.update(OCL_ICD_VENDORS=vendors, OPENCL_LAYERS=layer); runpy.run_path(sys.argv[0])")
        run = self.run_program([sys.executable, "-c", script, self.loader(), self.vendor_folder(**fakes),
                                harness.LIBRARY, OPEN_LOADERS, self.copy(self.loader(), "other")],
                               Route.OPENCL_DROP_IN, env={"OCL_ICD_VENDORS": self.vendor_folder(a=fakes["a"])})
        self.assertEqual(self.timed_names(run), {"clEnqueueFillBuffer": 2})


class Choices(RouteCase):
    def test_the_order_of_platforms(self):
        vendors = self.vendor_folder(**self.fakes(*"abcde"))
        self.assertEqual(len(set(self.scenario("platforms", route=Route.BARE, vendors=vendors).stdout.splitlines())), 5)
        for route in Route.LAUNCHER, Route.OPENCL_SHIM, Route.OPENCL_LAYER:
            with self.subTest(route.name):
                self.assert_as_bare(route, vendors, {})

    def test_drivers_named_one_by_one(self):
        fakes = self.fakes("a", "b", "c")
        vendors, env = self.vendor_folder(a=fakes["a"], b=fakes["b"]), {"OCL_ICD_FILENAMES": f"{fakes['c']}:{fakes['b']}"}
        for route in OPENCL_ROUTES:
            with self.subTest(route.name):
                self.assert_as_bare(route, vendors, env, env)

    def test_the_users_own_layer_still_runs(self):
        env = {"OPENCL_LAYERS": harness.program("libtelling-layer.so")}
        for route in Route.LAUNCHER, Route.OPENCL_SHIM, Route.OPENCL_DROP_IN:
            with self.subTest(route.name):
                run = self.assert_as_bare(route, self.vendor_folder(fake=FAKE_DRIVER), env, env)
                self.assertEqual(run.stdout.count("the other layer saw a fill"), 3)

    def test_a_broken_vendor_costs_only_itself(self):
        vendors = self.vendor_folder(fake=FAKE_DRIVER, missing="libabsent.so", foreign="libm.so.6")
        for route in OPENCL_ROUTES:
            with self.subTest(route.name):
                run = self.assert_as_bare(route, vendors, {})
                if route in (Route.OPENCL_SHIM, Route.OPENCL_DROP_IN):
                    self.assertIn("libabsent.so", run.stderr)

    def test_no_vendor_at_all(self):
        for route in OPENCL_ROUTES:
            with self.subTest(route.name):
                vendors = self.vendor_folder(missing="libabsent.so")
                self.assertEqual(self.scenario("platforms", route=route, vendors=vendors).stdout, "")

    def test_the_drop_in_does_nothing_until_enabled(self):
        vendors = self.vendor_folder(fake=FAKE_DRIVER, missing="libabsent.so")
        run = self.assert_as_bare(Route.OPENCL_DROP_IN, vendors, {"GPUSTAMP_ENABLE": None}, names={})
        self.assertEqual((run.stderr, run.trace.exists()), ("", False))

    def test_functions_newer_than_the_driver_are_not_called(self):
        env = {"FAKE_OPENCL": "old"}
        for route in OPENCL_ROUTES:
            with self.subTest(route.name):
                self.assert_as_bare(route, self.vendor_folder(fake=FAKE_DRIVER), env, env)


class Loaders(RouteCase):
    def test_loaders_opened_by_path_and_closed(self):
        first, second = self.loader(), self.copy(self.loader(), "bundled")
        command = [sys.executable, OPEN_LOADERS, first, second, first]
        env = {"OCL_ICD_VENDORS": self.vendor_folder(**self.fakes("a", "b"))}
        bare = self.run_program(command, env=env)
        for route in OPENCL_ROUTES:
            with self.subTest(route.name):
                run = self.run_program(command, route, env=env)
                self.assertEqual(run.stdout, bare.stdout)
                self.assertEqual(self.timed_names(run), {"clEnqueueFillBuffer": 6})

    def test_a_function_that_is_looked_up_without_a_platform(self):
        env = {"OCL_ICD_VENDORS": self.vendor_folder(**self.fakes("KHR")),
               "QUEUE_FUNCTION": "clCreateCommandQueueWithPropertiesKHR"}
        for route in Route.OPENCL_SHIM, Route.OPENCL_LAYER:
            with self.subTest(route.name):
                run = self.run_program([sys.executable, OPEN_LOADERS, self.loader()], route, env=env)
                self.assertEqual(self.timed_names(run), {"clEnqueueFillBuffer": 1})

    def test_a_loader_in_a_prefix_keeps_the_prefixes_drivers(self):
        loader = self.copy(self.loader(), "prefix/lib")
        (self.scratch / "prefix/etc/OpenCL").mkdir(parents=True)
        self.vendor_folder(**self.fakes("own")).rename(self.scratch / "prefix/etc/OpenCL/vendors")
        run = self.run_program([sys.executable, OPEN_LOADERS, loader], Route.OPENCL_SHIM,
                               env={"OCL_ICD_VENDORS": None, "OPENCL_VENDOR_PATH": None})
        self.assertEqual((run.stdout, run.names()), ("own 0\n", {"clEnqueueFillBuffer": 1}))

    def test_a_background_process_keeps_its_drivers(self):
        script = 'launcher=$PPID; (while kill -0 $launcher 2>/dev/null; do sleep 0.05; done; "$@") &'
        command = [harness.program("opencl-scenario"), "platforms"]
        run = self.run_program(["sh", "-c", '"$@"; true', "sh", harness.GPUSTAMP, "run", "sh", "-c", script, "sh", *command])
        self.assertEqual(run.stdout, self.run_program(command).stdout)
        self.assertTrue(run.stdout)

    def test_the_layer_keeps_within_a_short_table(self):
        library, entries = ctypes.CDLL(str(harness.LIBRARY)), 90
        no_platforms = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: -1001)
        target = (ctypes.c_void_p * 200)(ctypes.cast(no_platforms, ctypes.c_void_p), *[1] * 199)
        count, table = ctypes.c_uint(), ctypes.POINTER(ctypes.c_void_p)()
        self.assertEqual(library.clInitLayer(10, target, ctypes.byref(count), ctypes.byref(table)), CL_INVALID_VALUE)
        self.assertEqual(library.clInitLayer(entries, target, ctypes.byref(count), ctypes.byref(table)), 0)
        self.assertEqual((count.value, table[:entries + 1]), (entries, [*target[:entries], None]))

    def test_the_newer_way_to_start_a_layer_is_refused_aloud(self):
        script = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).clInitLayerWithProperties(0, *[None] * 4))"
        run = self.run_program([sys.executable, "-c", script, harness.LIBRARY])
        self.assertLess(int(run.stdout), 0)
        self.assertIn("OCL_ICD_FORCE_LEGACY_TERMINATION=1", run.stderr)
