"""The library's allocations fail: once, and from then on.

With default settings each one has its turn. A feature then adds the chains of calls that only it makes.
"""
import re

import fault_case
import harness
from fault_case import FORMATS, account, said, side_by_side

STARVED = harness.BUILD / "tests/layers/starved-profiler"
STEPS = "open run=3 run=2 close"
COMMANDS = 5
PRINTING = {"GPUSTAMP_ARGS": 1, "PrintTimestampPacketContents": 1, "PrintDispatchParameters": 1}


class Memory(fault_case.FaultCase):
    def sites(self, extension=".gpustamp", env=None):
        victim = self.start(STEPS, f"trace{extension}", {"STARVE_LIST": 1} | (env or {})).finish()
        self.assert_whole(victim.trace, COMMANDS)
        return re.findall(r"^site (\d+)$", victim.stderr, re.MULTILINE)

    def starve(self, extension, env):
        """Returns whether an allocation failed."""
        victim = self.start(STEPS, f"trace{extension}", env).finish()
        messages = victim.stderr
        # Without memory for the setting, the trace has its default name.
        found = account(next(victim.folder.glob("faults-*.gpustamp"), victim.trace))
        uncounted = said(r"(\d+) records could not be written", messages)
        # The summary's figures take in what the trace counts too.
        lost = max(found.lost + uncounted, said(r"(\d+) lost: (?!host)", messages))
        context = f"{extension} {env}\n{messages}"
        if found.recorded or "not profiling" not in messages:
            self.assertEqual(found.recorded + lost, COMMANDS, context)
        if found.recorded < COMMANDS:
            self.assertRegex(messages, "gpustamp: .*(memory|cannot start a thread)", context)
        if found.recorded and "STARVE_ONWARD" not in env:
            self.assertEqual(found.recorded + found.lost, COMMANDS, context)
        return "starved" in messages

    def starve_each(self, variable, values, extension=".gpustamp", env=None):
        cases = [(env or {}) | {variable: value} for value in values]
        cases += [case | {"STARVE_ONWARD": 1} for case in cases]
        starved = side_by_side(lambda case: self.starve(extension, case), cases)
        # Timing decides whether a few allocations are made at all.
        self.assertGreater(sum(starved), len(starved) / 2)

    def starve_feature(self, extension=".gpustamp", env=None):
        self.starve_each("STARVE_SITE", sorted(set(self.sites(extension, env)) - set(self.sites())),
                         extension, env)

    def test_with_default_settings(self):
        self.starve_each("STARVE_AT", range(1, len(self.sites()) + 1))

    def test_each_format(self):
        for extension in FORMATS[1:]:
            self.starve_feature(extension)

    def test_sampling(self):
        self.starve_feature(env={"GPUSTAMP_SAMPLE": 1000})

    def test_choosing_and_printing(self):
        self.starve_feature(env=PRINTING | {"GPUSTAMP_INCLUDE": "first,step"})


class VulkanMemory(Memory, fault_case.Vulkan):
    ENVIRONMENT = harness.layer_environment([STARVED]) | {"STARVE_WIDELY": 1}

    def test_counters(self):
        self.starve_feature(env={"GPUSTAMP_COUNTERS": "statistics"})


class OpenCLMemory(Memory, fault_case.OpenCL):
    ENVIRONMENT = {"OPENCL_LAYERS": STARVED / "libstarved-profiler.so", "STARVE_WIDELY": 1}
