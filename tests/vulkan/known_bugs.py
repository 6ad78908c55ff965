"""Faults of drivers and validation layers. Each is excused only where a run without the profiler shows it."""
import functools
import re
import signal

from harness import Route
from vulkan_case import VulkanCase


def once(probe):
    answers = []

    @functools.wraps(probe)
    def remembered(case):
        if not answers:
            answers.append(probe(case))
        return answers[0]
    return remembered


class KnownBugs(VulkanCase):
    def bare(self, program, name, *arguments, **options):
        return self.scenario(name, *arguments, program=program, route=Route.BARE, **{"validate": "collect"} | options)

    @once
    def validation_dies_on_pending_secondaries(self):
        """Layers from before May 2024 lock a secondary twice if it has queries and is pending in two batches."""
        return self.bare("vulkan-secondaries", "own_stamp_pending_twice", status=None).returncode == -signal.SIGABRT

    @once
    def suspension_errors(self):
        """Some layers take a pass that will be suspended for one that is, and object to its secondaries."""
        pattern = r"(?s)vkCmdExecuteCommands-pCommandBuffers-06021.* records (vkCmdDraw|vkCmdWriteTimestamp) while"
        run = self.bare("vulkan-passes", "suspended", "contents")
        return pattern if any(re.search(pattern, text) for text in run.validation_messages) else None
