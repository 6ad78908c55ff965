"""`probe`, `counters` and `analyze` on real drivers."""
import json
import re
from pathlib import Path

import harness


class Probe(harness.TestCase):
    def survey(self, api, env=None):
        """The inventory of the API's first device, and its analysis."""
        text = self.gpustamp("probe", "--json", env=env).stdout
        (self.scratch / "inventory.json").write_text(text)
        pairs = zip(json.loads(text), json.loads(self.gpustamp("analyze", "inventory.json").stdout))
        return next(pair for pair in pairs if pair[0]["workload"] == f"{api}-counter-info")

    def test_vulkan(self):
        inventory, analysis = self.survey("vulkan")
        self.assertTrue(analysis["capabilities"]["timestamp"])
        self.assertIn(f"{inventory['device']['name']} (vulkan)\n", self.gpustamp("probe").stdout)
        if harness.is_default_driver("vulkan"):
            self.assertEqual(analysis["instrumentation"]["selected"], "dispatch-timestamps-plus-statistics")
            self.assertRegex(self.gpustamp("counters").stdout,
                             r"\ncompute_shader_invocations +count +command +uint64 +every +statistics +Runs of")
            self.assertIn("11 statistics in 1 pass\n", self.gpustamp("counters", "--plan", "auto").stdout)

    def test_opencl(self):
        inventory, analysis = self.survey("opencl")
        self.assertEqual(inventory["counter_sets"], [{"name": "timestamp", "counters": ["timestamp"]}])
        self.assertEqual(analysis["instrumentation"]["selected"], "dispatch-timestamps")

    def test_no_driver(self):
        nowhere = self.scratch / "nowhere.json"
        run = self.gpustamp("probe", "--json", env={"VK_ICD_FILENAMES": nowhere, "VK_DRIVER_FILES": nowhere,
                                                    "OCL_ICD_VENDORS": self.scratch})
        self.assertEqual(json.loads(run.stdout), [])
        self.assertIn("no Vulkan or OpenCL device", run.stderr)

    def test_a_missing_loader_is_no_failure(self):
        (self.scratch / "libOpenCL.so.1").touch()
        run = self.gpustamp("probe", "--json", env={"LD_LIBRARY_PATH": self.scratch})
        self.assertEqual({inventory["workload"] for inventory in json.loads(run.stdout)}, {"vulkan-counter-info"})
        self.assertEqual(run.stderr, "")

    def test_a_failure_costs_only_its_api(self):
        (self.scratch / "libOpenCL.so.1").symlink_to(harness.program("libplaceholder-for-an-indirect-one.so"))
        run = self.gpustamp("probe", env={"LD_LIBRARY_PATH": self.scratch}, status=2)
        self.assertIn("(vulkan)", run.stdout)
        self.assertIn("cannot list all OpenCL devices: the loader lacks", run.stderr)

    def test_every_scope_and_storage(self):
        env = harness.layer_environment([harness.BUILD / "tests/layers/fake-device"]) | {"FAKE_DEVICE_PERFORMANCE": 1}
        counters = [counter for counter in self.survey("vulkan", env)[0]["counter_details"] if "pass" in counter]
        self.assertEqual({counter["scope"] for counter in counters}, {"command", "render_pass", "command_buffer"})
        self.assertEqual({counter["storage"] for counter in counters},
                         {"int32", "int64", "uint32", "uint64", "float32", "float64"})
        self.assertEqual({counter["pass"] for counter in counters}, {0, 1, 2, 3})

    def test_radv_null_device(self):
        manifests = ":".join(str(path) for folder in harness.data_folders()
                             for path in Path(folder, "vulkan/icd.d").glob("radeon_icd*.json"))
        if not manifests:
            self.skipTest("RADV is not installed")
        env = {"VK_ICD_FILENAMES": manifests, "VK_DRIVER_FILES": manifests, "RADV_FORCE_FAMILY": "navi21",
               "OCL_ICD_VENDORS": self.scratch}
        inventory, analysis = self.survey("vulkan", env)
        counters = [counter for counter in inventory["counter_details"] if "pass" in counter]
        self.assertEqual(len(counters), 17)
        self.assertEqual({counter["unit"] for counter in counters if "hit ratio" in counter["name"]}, {"percent"})
        self.assertTrue(analysis["capabilities"]["bandwidth"])
        self.assertEqual(analysis["instrumentation"]["selected"], "public-dispatch-counter-sampling")
        self.assertEqual(len(re.findall(r" performance-[01] ", self.gpustamp("counters", env=env).stdout)), 17)
        self.assertRegex(self.gpustamp("counters", "--plan", "all", env=env).stdout, r": 17 counters.* in 2 passes\n")
        self.assertRegex(self.gpustamp("counters", "--plan", "auto", env=env).stdout,
                         r"2 counters in 2 passes\n  pass 0:\n    VRAM read size\n  pass 1:\n    VRAM write size\n")
