"""Runs the scenarios of a program built on scenario.h.

Suites in other folders import it as `from vulkan.vulkan_case import VulkanCase`.
"""
import collections
import json
import json
import re

import harness
from harness import Route

KERNELS = ("first", "second", "blocked", "slow")


def validation_settings():
    """No limit on repeated messages, and synchronization checks across submissions, which newer layers do anyway."""
    manifest = json.loads(harness.installed_layer(harness.VALIDATION_LAYER).read_text())
    if tuple(map(int, manifest["layer"]["api_version"].split("."))) > (1, 3, 239):
        return {"VK_KHRONOS_VALIDATION_ENABLE_MESSAGE_LIMIT": "false"}
    return {"VK_LAYER_ENABLES": "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT"}


class VulkanCase(harness.TestCase):
    PROGRAM = None

    def scenario(self, name, *arguments, program=None, route=Route.VULKAN_BY_NAME, validate=True, optional=False,
                 status=0, excused=None, **options):
        """One run, above the validation layer. Other options are those of run_program.

        optional  lets the scenario skip on any driver; otherwise lavapipe must run it
        excused   a pattern for validation messages that are known to be false
        """
        command = [harness.program(program or self.PROGRAM), name, *arguments]
        options["env"] = validation_settings() | (options.get("env") or {})
        run = self.run_program(command, route, validate="collect" if validate and excused else validate, status=None,
                               api=None if optional else "vulkan", **options)
        if excused:
            self.assertEqual([text for text in run.validation_messages if not re.search(excused, text)][:5], [])
        if run.returncode == harness.SKIP_STATUS:
            self.skipTest(run.stderr.strip())
        self.assert_status(run, status)
        return run

    def require_statistics(self):
        inventory = next(device for device in json.loads(self.gpustamp("probe", "--json", status=None).stdout)
                         if device["workload"] == "vulkan-counter-info")
        if not any("compute_shader_invocations" in group["counters"] for group in inventory["counter_sets"]):
            self.skip_for_driver("vulkan", "it has no pipeline statistics")

    def unnoticed(self, name, *arguments, **options):
        """The profiled run, once it has printed what a bare one does."""
        bare = self.scenario(name, *arguments, **options | {"route": Route.BARE, "validate": False})
        run = self.scenario(name, *arguments, **options)
        self.assertEqual(run.stdout, bare.stdout)
        return run

    def assert_ordered(self, records):
        """On each queue, every record is timed, takes time, and starts once the one before has ended."""
        ends = collections.defaultdict(int)
        for record in records:
            self.assertNotIn("unmeasured", record)
            queue = record["pid"], record["queue"]
            self.assertLessEqual(ends[queue], record["start_ns"], record)
            self.assertLess(record["start_ns"], record["end_ns"], record)
            ends[queue] = record["end_ns"]

    def assert_counts(self, run, **counts):
        """The shaders' own counts, which are the last line of output."""
        self.assertEqual(run.stdout.splitlines()[-1], " ".join(str(counts.get(name, 0)) for name in KERNELS))

    def assert_ran(self, run, **counts):
        """Exactly these commands ran, by the shaders' counts and by the records, one after another."""
        self.assert_counts(run, **counts)
        self.assertEqual(run.names(), counts)
        self.assert_ordered(run.commands())

    def assert_passes_hold(self, run, draw_counts):
        """The passes follow one another, and each spans this many draws."""
        passes = run.commands("render_pass")
        self.assert_ordered(passes)
        self.assertEqual([sum(outer["start_ns"] <= draw["start_ns"] and draw["end_ns"] <= outer["end_ns"]
                              for draw in run.commands("draw")) for outer in passes], draw_counts)
