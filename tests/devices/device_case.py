"""Runs scenarios on the fake device. The files in fake_device/ describe its settings."""
import collections

import harness
from vulkan.vulkan_case import VulkanCase

FAKE_DEVICE = harness.BUILD / "tests/layers/fake-device"
CALIBRATION = "VK_EXT_calibrated_timestamps,VK_KHR_calibrated_timestamps"
NO_HOST_RESET = "hostQueryReset,VK_EXT_host_query_reset"


def outcomes(records):
    """How many records have each reason for being unmeasured, or "timed"."""
    return dict(collections.Counter(record.get("unmeasured", "timed") for record in records))


def true_stamps(run):
    """What the driver wrote, in order. One that is copied twice is logged twice."""
    return sorted({int(true_ns) for true_ns, _ in run.log["stamp"]})


class DeviceCase(VulkanCase):
    def faked(self, name, *arguments, fake, above_validation=False, compare=True, env=None, **options):
        """A run on a device with these settings. Its `log` has the fake's lines, split, by their first word.

        above_validation  for traits that validation would hide or reject
        compare           with what the program prints on that device without the profiler
        """
        log = self.scratch / "fake.log"
        variables = {f"FAKE_DEVICE_{key.upper()}": value for key, value in fake.items()} | (env or {})
        options["between" if above_validation else "below"] = [FAKE_DEVICE]
        log.write_text("")
        run = self.scenario(name, *arguments, env=variables | {"FAKE_DEVICE_LOG": log}, **options)
        run.log = collections.defaultdict(list)
        for event, *words in map(str.split, log.read_text().splitlines()):
            run.log[event].append(words)
        if compare:
            bare = options | {"route": harness.Route.BARE}
            self.assertEqual(run.stdout, self.scenario(name, *arguments, env=variables, **bare).stdout)
        return run

    def assert_true_times(self, run, records, rate=1.0, period_ns=1.0):
        """Each duration is the distance between two stamps that the driver wrote, taken in order.

        The records' stamps must be the only ones. Returns by how much each start is late.
        """
        true_ns = true_stamps(run)
        errors = []
        at, previous_end_ns = -1, None
        for record in sorted(records, key=lambda record: record["start_ns"]):
            at += record["start_ns"] != previous_end_ns
            self.assertAlmostEqual(record["duration_ns"], (true_ns[at + 1] - true_ns[at]) * rate,
                                   delta=period_ns + 2, msg=record)
            errors.append(record["start_ns"] - true_ns[at])
            at, previous_end_ns = at + 1, record["end_ns"]
        self.assertEqual(at + 1, len(true_ns))
        return errors
