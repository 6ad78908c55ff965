"""The GPU sources, on CPU devices in disguise, with a fake NVML and a fake /proc/self."""
import collections
import ctypes.util
import json
import signal

import harness
import sanitizers
from sampler_case import DISGUISE_MANIFEST, SamplerCase, disguise, hardware, remarks, samples, totals

UUID, ADDRESS = "GPU-00010203-0405-0607-0809-0a0b0c0d0e0f", "0001:83:02.1"
EVERY_WAY = "VK_EXT_pci_bus_info cl_khr_pci_bus_info cl_khr_device_uuid"
NVML_VALUES = {"gpu_busy": 75, "memory_busy": 25, "sm_clock": 1.1e9, "memory_clock": 1.2e9, "power": 250.5,
               "temperature": 333.15, "memory_used": 10 << 30, "throttled_by_power": 100, "throttled_by_heat": 0,
               "throttled_by_hardware": 0}
GPM_VALUES = {"sm_busy": 2.5, "sm_occupancy": 3.5, "tensor_busy": 5.5, "memory_bandwidth": 10.5}


class Nvml(SamplerCase):
    def environment(self, fault="", extensions=EVERY_WAY):
        return disguise(0x10de, extensions) | {"LD_LIBRARY_PATH": harness.BUILD / "tests/fake-nvml", "FAKE_NVML": fault,
                                               "FAKE_NVML_LOG": self.scratch / "nvml.log"}

    def nvidia(self, words, fault="", extensions=EVERY_WAY, released=True, **options):
        log = self.scratch / "nvml.log"
        log.write_text("")
        run = self.steps(words, env=self.environment(fault, extensions), **options)
        run.log = collections.Counter(log.read_text().split())
        self.assertEqual(run.log["misuse"], 0)
        if released:
            self.assertEqual((run.log["start"], run.log["allocate"]), (run.log["shutdown"], run.log["free"]))
        return run

    def assert_values(self, run, source, expected):
        self.assert_touching(samples(run, source))
        measured = [record["counters"] for record in samples(run, source) if record.get("counters")]
        self.assertTrue(measured)
        self.assertEqual(measured, [expected] * len(measured))

    def test_every_counter_through_either_api(self):
        for words in ("vulkan vulkan-work 500 mark vulkan-end", "opencl opencl-work 500 mark"):
            with self.subTest(words):
                run = self.nvidia(words)
                self.assert_values(run, "nvml", NVML_VALUES)
                self.assert_values(run, "nvml-gpm", GPM_VALUES)
                self.assertGreater(samples(run, "nvml")[-1]["end_ns"], run.marks[0]["now_ns"])
                self.assertEqual({record["scope"] for record in run.records if record["type"] == "counter"}, {"device"})
                self.assertEqual((remarks(run), samples(run, "cpu"), run.log[UUID]), ([], [], 2))

    def test_opencl_without_a_uuid_goes_by_address(self):
        for extension in ("cl_khr_pci_bus_info", "cl_nv_device_attribute_query"):
            run = self.nvidia("opencl opencl-work 200", extensions=extension)
            self.assert_values(run, "nvml", NVML_VALUES)
            self.assertEqual((run.log[UUID], run.log[ADDRESS]), (0, 2))

    def test_one_gpu_through_both_apis_is_sampled_once(self):
        for extensions, name in {"cl_khr_device_uuid cl_khr_pci_bus_info": UUID.removeprefix("GPU-"),
                                 "VK_EXT_pci_bus_info cl_nv_device_attribute_query": ADDRESS}.items():
            run = self.nvidia("vulkan opencl vulkan-work opencl-work 200", extensions=extensions)
            self.assert_values(run, "nvml", NVML_VALUES)
            self.assertEqual((run.log["start"], hardware(run)), (2, [name, name]))

    def test_off_loads_nothing(self):
        self.assertEqual(self.nvidia("vulkan vulkan-work opencl opencl-work", rate=0).log, {})

    def test_what_is_missing_is_explained_once(self):
        for fault, words in {"no_driver": "cannot start: Driver Not Loaded", "no_permission": "Insufficient Permissions",
                             "other_device": "Not Found"}.items():
            with self.subTest(fault):
                run = self.nvidia("vulkan vulkan-work vulkan-end opencl opencl-work", fault)
                self.assertEqual([words in line for line in remarks(run)], [True])
                self.assertEqual(samples(run, "nvml"), [])
                self.assert_all_timed(run)

    def test_no_library(self):
        if ctypes.util.find_library("nvidia-ml"):
            self.skipTest("NVML is installed")
        run = self.steps("vulkan vulkan-work", env=disguise(0x10de, EVERY_WAY))
        self.assertEqual(["cannot load NVML" in line for line in remarks(run)], [True])

    def test_a_nameless_device_is_not_guessed(self):
        run = self.nvidia("opencl opencl-work", extensions="")
        self.assertEqual((["neither" in line for line in remarks(run)], run.log), ([True], {}))

    def test_an_older_device_keeps_what_it_has(self):
        run = self.nvidia("vulkan vulkan-work 200", "no_gpm no_power")
        self.assert_values(run, "nvml", {name: value for name, value in NVML_VALUES.items() if name != "power"})
        self.assertEqual(["need GPM" in line for line in remarks(run)], [True])

    def test_a_lost_gpu_ends_its_samples(self):
        run = self.nvidia("vulkan vulkan-work 500", "lost")
        self.assertEqual(len(samples(run, "nvml")), 3)
        self.assertIn("GPU is lost", remarks(run)[0])

    def test_a_call_that_never_returns_delays_nothing_else(self):
        run = self.nvidia("vulkan 100 vulkan-work 200 vulkan-end 500 kill", "stuck", released=False, status=-signal.SIGKILL)
        self.assertEqual(len(run.commands()), 8)
        self.assert_values(run, "nvml-gpm", GPM_VALUES)
        self.assertEqual(self.nvidia("vulkan vulkan-work", "stuck", released=False).records[-1]["type"], "end")

    def test_probe_lists_the_sources_and_analyze_ignores_them(self):
        env = self.environment() | harness.layer_environment([DISGUISE_MANIFEST])
        inventories = json.loads(self.gpustamp("probe", "--json", env=env).stdout)
        for inventory in inventories:
            self.assertEqual({source["name"]: {counter["name"] for counter in source["counters"]}
                              for source in inventory["sampled_sources"]},
                             {"nvml": set(NVML_VALUES), "nvml-gpm": set(GPM_VALUES)})
        analyses = []
        for sources in ({}, {"sampled_sources": []}, {"sampled_sources": [7, {"name": "\033[2J", "counters": [None]}]}):
            (self.scratch / "inventory.json").write_text(json.dumps([each | sources for each in inventories]))
            analyses.append(self.gpustamp("analyze", "inventory.json").stdout)
            self.assertNotIn("\033", self.gpustamp("counters", "--inventory", "inventory.json").stdout)
        self.assertEqual(len(set(analyses)), 1)
        self.assertIn("nvml-gpm, not available: occupancy and bandwidth need GPM",
                      self.gpustamp("probe", env=env | {"FAKE_NVML": "no_gpm"}).stdout)


class Fdinfo(SamplerCase):
    def amd(self, words, extensions, **options):
        for folder in ("fd", "fdinfo"):
            (self.scratch / "proc" / folder).mkdir(parents=True, exist_ok=True)
        link = self.scratch / "proc/fd/5"
        link.unlink(missing_ok=True)
        link.symlink_to("/dev/null")
        for name, time_ns in {"fdinfo/5": 1000, "next": 5001000}.items():
            (self.scratch / "proc" / name).write_text(
                f"drm-driver:\tamdgpu\ndrm-client-id:\t8\ndrm-pdev:\t{ADDRESS}\ndrm-engine-gfx:\t{time_ns} ns\n")
        preload = sanitizers.preload(harness.program("libfake-proc.so"), foreign=False)
        return self.steps(words, env=disguise(0x1002, extensions) | preload, **options)

    def test_the_total_is_complete_and_counted_once(self):
        for words, extensions in (("vulkan vulkan-work advance vulkan-end", "VK_EXT_physical_device_drm"),
                                  ("vulkan vulkan-work advance", "VK_EXT_pci_bus_info"),
                                  ("opencl opencl-work advance", "cl_khr_pci_bus_info"),
                                  ("vulkan opencl vulkan-work opencl-work advance vulkan-end", EVERY_WAY)):
            with self.subTest(words):
                run = self.amd(words, extensions)
                self.assert_touching(samples(run, "fdinfo"))
                self.assertEqual((totals(samples(run, "fdinfo"))["gfx_time"], remarks(run)), (5000000, []))

    def test_the_programs_descriptor_numbers_are_left_alone(self):
        run = self.amd("vulkan 100 reuse vulkan-work close advance 50", EVERY_WAY, rate=10000)
        self.assertEqual(totals(samples(run, "fdinfo"))["gfx_time"], 5000000)

    def test_the_real_proc_has_no_such_client(self):
        run = self.steps("vulkan vulkan-work opencl opencl-work", env=disguise(0x8086, EVERY_WAY))
        self.assertEqual(["no usage statistics" in line for line in remarks(run)], [True])
