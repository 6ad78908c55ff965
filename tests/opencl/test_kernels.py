"""What records say about kernels, and the marks that a program adds."""
import harness
from harness import Route
from opencl_case import OpenCLCase

RESOURCES = ("local_memory_bytes", "private_memory_bytes", "max_group_size", "preferred_group_multiple")


class Kernels(OpenCLCase):
    def test_cpp_names_are_demangled(self):
        self.assertEqual([r["name"] for r in self.unnoticed("mangled").commands("dispatch")],
                         ["main::VectorAdd", "blas::axpy<float, 4>", "_Zebra"])

    def test_resources_are_the_drivers_and_follow_local_arguments(self):
        run = self.unnoticed("resources")
        expected = [list(map(int, line.split())) for line in run.stdout.splitlines()[:-1]]
        self.assertEqual([[r[key] for key in RESOURCES] for r in run.commands("dispatch")], expected)
        self.assertEqual(len(expected), 4)
        self.assertFalse(run.commands("copy")[0].keys() & set(RESOURCES))

    def test_linked_and_reloaded_programs(self):
        run = self.unnoticed("programs")
        small, large, reloaded, *listed = run.commands("dispatch")
        self.assertEqual([(r["name"], r["variant"]) for r in (small, large)], [("add", "-DSTEP=10"), ("add", "-DSTEP=200")])
        self.assertEqual(small["code_hash"], large["code_hash"])
        self.assertEqual(reloaded["name"], "second")
        self.assertRegex(reloaded["code_hash"], "^[0-9a-f]{16}$")
        self.assertEqual(sorted(r["name"] for r in listed), ["blocked", "first", "second"])
        self.assertLessEqual({"clCompileProgram", "clLinkProgram"}, {r["call"] for r in run.records if r["type"] == "host"})

    def test_a_native_kernel(self):
        run = self.unnoticed("native_kernel")
        self.assertEqual((run.stdout, run.names("dispatch")), ("native 7\n", {"clEnqueueNativeKernel": 1}))

    def test_intel_unified_shared_memory(self):
        bare = harness.execute([harness.program("opencl-scenario"), "unified_memory"])
        if bare.returncode == harness.SKIP_STATUS:
            self.skipTest(bare.stderr.strip())
        run = self.unnoticed("unified_memory")
        self.assertEqual(run.stdout, "abababab\n")
        self.assertEqual([(r["call"], r["kind"], r["bytes"]) for r in run.commands()],
                         [("clEnqueueMemFillINTEL", "fill", 256), ("clEnqueueMigrateMemINTEL", "copy", 128),
                          ("clEnqueueMemcpyINTEL", "copy", 8)])


class Markers(OpenCLCase):
    def test_labels_are_the_threads_and_frames_are_shared(self):
        for route in (Route.OPENCL_SHIM, Route.OPENCL_LAYER, Route.LAUNCHER):
            with self.subTest(route=route.name):
                run = self.scenario("markers", route=route)
                self.assertEqual([(r.get("labels"), r.get("frame")) for r in run.commands()],
                                 [(["whole run"], None), (["whole run", "step 0"], 1), (["whole run", "step 1"], 2),
                                  (None, 2), (["left open by a thread that ends"], 2), (None, 2)])

    def test_without_the_profiler_they_do_nothing(self):
        run = self.scenario("markers", route=Route.BARE)
        self.assertEqual((run.stdout, list(self.scratch.glob("*.gpustamp"))), ("5\n", []))
        self.assertNotIn("gpustamp", run.stderr)
