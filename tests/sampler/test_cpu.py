"""The sampler's life, and the CPU source, on real drivers."""
import json
import re
import signal

import harness
import sanitizers
from sampler_case import TICK_NS, SamplerCase, hardware, remarks, samples, totals

COUNTS = ("minor_faults", "major_faults", "voluntary_switches", "involuntary_switches")


class Cpu(SamplerCase):
    def setUp(self):
        super().setUp()
        for api in ("vulkan", "opencl"):
            if not harness.is_default_driver(api):
                self.skip_for_driver(api, "these tests need both devices to be the CPU")

    def assert_accounted(self, run):
        """The marks lie just before and after each end of the sampling, so they bound it however busy the machine."""
        records, (before, begun, ending, ended) = samples(run, "cpu"), run.marks
        self.assert_touching(records)
        sums = totals(records)
        sums["cpu_ns"] = sums["cpu_user_time"] + sums["cpu_system_time"]
        self.assertTrue(before["now_ns"] <= records[0]["start_ns"] <= begun["now_ns"])
        self.assertTrue(ending["now_ns"] <= records[-1]["end_ns"] <= ended["now_ns"])
        # /proc gives times in ticks, and the clock is ahead by what the calling thread has not yet been charged.
        slack = dict.fromkeys(COUNTS, 0) | dict.fromkeys(("cpu_user_time", "cpu_system_time", "cpu_ns"), TICK_NS)
        for name, error in slack.items():
            self.assertGreaterEqual(sums[name], ending[name] - begun[name] - error, name)
            self.assertLessEqual(sums[name], ended[name] - before[name] + error, name)
        self.assertGreater(sums["cpu_ns"], 3 * TICK_NS)
        self.assertGreater(sums["minor_faults"], 0)
        self.assertEqual(remarks(run), [])

    def our_signal_masks(self):
        text = (self.scratch / "threads").read_text()
        return [int(mask, 16) for mask in re.findall(r"Name:\tgpustamp\n.*?SigBlk:\t(\w+)", text, re.DOTALL)]

    def test_vulkan_totals_agree_with_the_kernel(self):
        self.assert_accounted(self.steps(f"mark vulkan mark {'vulkan-work ' * 20} mark vulkan-end mark", validate=True))

    def test_opencl_totals_agree_with_the_kernel(self):
        self.assert_accounted(self.steps(f"mark-at-exit mark opencl mark {'opencl-work ' * 20} mark"))

    def test_both_apis_count_the_process_once_and_hand_over(self):
        work = "opencl-work " * 10
        run = self.steps(f"mark-at-exit mark vulkan mark vulkan-work 200 opencl {work} vulkan-end {work} mark")
        self.assert_accounted(run)
        devices = [record["device"] for record in samples(run, "cpu")]
        self.assertEqual((devices, set(devices)), (sorted(devices), {0, 1}))
        self.assertEqual(hardware(run), ["cpu", "cpu"])

    def test_samples_go_to_the_device_that_works(self):
        run = self.steps("vulkan opencl 50 opencl-work vulkan-end")
        self.assertEqual({record["device"] for record in samples(run, "cpu")}, {1})

    def test_a_device_after_a_device(self):
        records = samples(self.steps("vulkan vulkan-work vulkan-end " * 3), "cpu")
        for device in range(3):
            self.assert_touching([record for record in records if record["device"] == device])
        self.assertTrue(all(a["end_ns"] <= b["start_ns"] for a, b in zip(records, records[1:])))

    def test_the_rate_is_not_exceeded_and_the_last_interval_does_not_wait(self):
        records = samples(self.steps("vulkan vulkan-work 300 vulkan-end", rate="20Hz"), "cpu")
        self.assertTrue(2 <= len(records) <= (records[-1]["end_ns"] - records[0]["start_ns"]) / 50e6 + 1)
        self.assertTrue(samples(self.steps("vulkan vulkan-work", rate=1), "cpu"))

    def test_off_means_no_thread_and_no_record(self):
        # Before any work, since the threads that write come and go.
        self.steps("vulkan threads vulkan-work")
        self.assertEqual(len(self.our_signal_masks()), 2)
        off = self.steps("vulkan threads vulkan-work", "off")
        self.assertEqual(len(self.our_signal_masks()), 1)
        self.assertFalse({"sample", "counter"} & {record["type"] for record in off.records})

    def test_no_work_leaves_no_file(self):
        run = self.steps("vulkan opencl 300 vulkan-end", rate=10000)
        self.assertEqual((run.trace.exists(), run.stderr), (False, ""))

    def test_a_kill_keeps_the_samples(self):
        run = self.steps("vulkan vulkan-work 100 mark 700 kill", status=-signal.SIGKILL, output=".gpustamp")
        self.assert_touching(samples(run, "cpu"))
        self.assertGreater(samples(run, "cpu")[-1]["end_ns"], run.marks[0]["now_ns"])

    @sanitizers.skip("the child's lavapipe joins its parent's threads at exit", "thread")
    def test_forks_and_closed_descriptors(self):
        run = self.steps("vulkan vulkan-work 50 fork fork close 50 mark", rate=1000)
        self.assert_touching(samples(run, "cpu"))
        self.assertGreater(samples(run, "cpu")[-1]["end_ns"], run.marks[0]["now_ns"])
        self.assertEqual(list(self.scratch.glob("trace*")), [run.trace])

    @sanitizers.skip("a thread of its own outlives pthread_exit", "thread")
    def test_our_threads_take_no_signal_and_end_with_the_device(self):
        self.assert_touching(samples(self.steps("vulkan vulkan-work threads vulkan-end pthread-exit"), "cpu"))
        wanted = sum(1 << number - 1 for number in (signal.SIGINT, signal.SIGALRM, signal.SIGPROF, signal.SIGUSR1))
        self.assertEqual({mask & wanted for mask in self.our_signal_masks()}, {wanted})

    def test_probe_and_counters_list_what_is_recorded(self):
        described = {record["name"]: (record["unit"], record["description"], record["scope"])
                     for record in self.steps("opencl opencl-work").records if record["type"] == "counter"}
        for inventory in json.loads(self.gpustamp("probe", "--json").stdout):
            [source] = inventory["sampled_sources"]
            self.assertEqual({counter["name"]: (counter["unit"], counter["description"], source["scope"])
                              for counter in source["counters"]}, described)
        self.assertIn("  sampled source    cpu, for the whole process\n", self.gpustamp("probe").stdout)
        self.assertRegex(self.gpustamp("counters").stdout, r"\n  minor_faults +count +Page faults")


class Setting(harness.TestCase):
    def test_rates(self):
        for text in ("0", "off", "1", "100", "100Hz", "100 hz", "10000"):
            self.gpustamp("run", "--sample", text, "true")
        for text in ("on", "Hz", "-1", "1.5", "10001", "1kHz", "9" * 30):
            self.assertIn("hertz up to 10000", self.gpustamp("run", "--sample", text, "true", status=2).stderr)
