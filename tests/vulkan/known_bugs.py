"""Faults of drivers and validation layers. Each is excused only where a run without the profiler shows it."""
import re
import signal

from harness import Route
from vulkan_case import VulkanCase

FALSE_ALARMS = (
    # A pass that will be suspended is taken for one that is.
    r"vkCmdExecuteCommands-pCommandBuffers-06021.*\n.* records (vkCmdDraw|vkCmdWriteTimestamp) while",
    # Suspension is not followed through secondaries.
    r"VUID-VkSubmitInfo2KHR-commandBuffer-06192",
    r"VUID-VkSubmitInfo-pCommandBuffers-06193",
    # Nor are barriers in them.
    r"SYNC-HAZARD-WRITE-AFTER-WRITE(.|\n)*vkCmdFillBuffer.*vkCmdFillBuffer",
)


def count_messages(run, pattern):
    return sum(bool(re.search(pattern, text)) for text in run.validation_messages)


class KnownBugs(VulkanCase):
    def bare(self, program, name, *arguments, **options):
        return self.scenario(name, *arguments, program=program, route=Route.BARE, **{"validate": "collect"} | options)

    def validation_dies_on_pending_secondaries(self):
        """Layers from before May 2024 lock a secondary twice if it has queries and is pending in two batches."""
        return self.bare("vulkan-secondaries", "own_stamp_pending_twice", status=None).returncode == -signal.SIGABRT

    def queries_filled_by_multiview_stamp(self):
        return int(self.bare("vulkan-passes", "own_multiview_stamp").stdout.split()[0])

    def no_worse_than_bare(self, name, *arguments, env=None):
        """The profiled run. It may get a false alarm only as often as a bare run does."""
        run = self.scenario(name, *arguments, excused="|".join(FALSE_ALARMS), env=env)
        if run.validation_messages:
            bare = self.bare(self.PROGRAM, name, *arguments)
            for alarm in FALSE_ALARMS:
                self.assertLessEqual(count_messages(run, alarm), count_messages(bare, alarm), alarm)
        return run
