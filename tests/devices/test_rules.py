"""The fake device's performance queries, without the profiler: right use gets values, and any other is stopped."""
from device_case import FAKE_DEVICE, DeviceCase
from harness import Route

BROKEN = 86
# Validation 1.3.239 never finds a query's end to be last, and resets only its first pass. The fake checks both.
FALSE_ALARMS = "vkCmdEndQuery-queryPool-03227|DrawState-QueryNotReset"
RULES = {
    "command_scope": {
        "feature": "the feature is enabled",
        "no_lock": "the lock is held before recording",
        "early_unlock": "the lock is held while a query is executable",
        "counter": "the counters are the family's",
        "family": "the pool is of the buffer's family",
        "two_pools": "a primary uses one pool",
        "no_reset": "a query is reset before each use",
        "reset_here": "a reset is not in the begin's buffer",
        "reset_in_parent": "a reset is not in the begin's buffer",
        "nested": "one query is active at a time",
        "across_secondary": "no query is active across secondaries",
        "copy": "results are not copied on the device",
        "pass_index": "the pass index is one of the pool's",
        "missing_pass": "every pass is submitted before a read",
        "wide": "results take no flag but the wait",
        "availability": "results take no flag but the wait",
        "stride": "the stride holds whole results",
        "size": "the results fit",
    },
    "pass_scope": {
        "begin_inside": "a query of pass scope begins outside passes",
        "end_inside": "a query begun outside passes ends outside",
        "no_end": "a query ends in its command buffer",
    },
    "buffer_scope": {
        "not_first": "a query of buffer scope begins first",
        "not_last": "a query of buffer scope ends last",
    },
    "shader_statistics": {
        "feature": "executable information is enabled",
        "no_capture": "statistics need the capture flag",
    },
}


class Rules(DeviceCase):
    PROGRAM = "device-rules"

    def bare(self, *arguments, validate=False, status=0, **fake):
        settings = {"PERFORMANCE": 1, "EXECUTABLES": 1} | fake
        return self.scenario(*arguments, route=Route.BARE, below=[FAKE_DEVICE], validate=validate, status=status,
                             excused=FALSE_ALARMS, env={f"FAKE_DEVICE_{key}": value for key, value in settings.items()})

    def assert_stopped(self, rule, *arguments, **fake):
        self.assertIn(f"fake device: broken rule: {rule}\n", self.bare(*arguments, status=BROKEN, **fake).stderr)

    def test_right_use_gets_values(self):
        for name, lines in (("command_scope", [f"2 {2**53 + 5}", f"3 {2**53 + 7}"]), ("pass_scope", ["18"]),
                            ("buffer_scope", ["1014"])):
            with self.subTest(name):
                self.assertEqual(self.bare(name, validate=True).stdout.splitlines()[:-1], lines)

    def test_each_broken_rule_stops_the_program(self):
        for name, rules in RULES.items():
            for fault, rule in rules.items():
                with self.subTest(name, fault=fault):
                    self.assert_stopped(rule, name, fault, FAMILIES="general,compute")

    def test_two_pools_are_allowed_with_the_feature(self):
        self.assert_counts(self.bare("command_scope", "two_pools", PERFORMANCE="multiple_pools"), first=10)

    def test_an_endless_wait_for_a_busy_lock(self):
        self.assert_stopped("the wait for a busy lock ends", "command_scope", LOCK_BUSY=1)
