"""Every family of action command: its kind, call, size and time."""
import re

from vulkan_case import VulkanCase

ALIASES = ("", "KHR")
SET_UP = [("fill", "vkCmdFillBuffer", 1012), ("fill", "vkCmdFillBuffer", 12), ("copy", "vkCmdUpdateBuffer", 8),
          ("fill", "vkCmdClearColorImage", None), ("fill", "vkCmdClearDepthStencilImage", None)]
COPIES = [("vkCmdCopyBuffer", 37), ("vkCmdResolveImage", None), ("vkCmdCopyBufferToImage", 128), ("vkCmdCopyImage", 48),
          ("vkCmdBlitImage", None), ("vkCmdCopyImageToBuffer", 512)]


def draws(*calls):
    return [("draw", call, None) for call in calls]


class CommandCase(VulkanCase):
    def check(self, run, expected, count):
        """`expected` has each record's kind, call and size. Shaders ran `count` times."""
        self.assert_counts(run, first=count)
        self.assert_ordered(run.commands())
        self.assertEqual([(record["kind"], record["call"], record.get("groups") or record.get("global_size") or record.get("bytes"))
                          for record in run.commands()], expected)
        for record in run.commands():
            self.assertEqual(record["name"], "first" if record["kind"] in ("dispatch", "draw", "trace_rays") else record["call"])


class Core(CommandCase):
    PROGRAM = "vulkan-commands"

    def test_dispatches(self):
        for alias in ALIASES:
            with self.subTest(alias):
                self.check(self.scenario("dispatches", alias),
                           [("dispatch", "vkCmdDispatch", [2, 3, 4]), ("dispatch", "vkCmdDispatchBase" + alias, [5, 1, 2]),
                            ("dispatch", "vkCmdDispatchIndirect", None)], 41)

    def test_draws(self):
        self.check(self.scenario("draws"),
                   draws("vkCmdDraw", "vkCmdDrawIndexed", "vkCmdDrawIndirect", "vkCmdDrawIndexedIndirect")
                   + [("fill", "vkCmdClearAttachments", None)], 6)

    def test_counted_draws(self):
        for alias in ALIASES:
            with self.subTest(alias):
                self.check(self.scenario("counted_draws", alias),
                           draws("vkCmdDraw", "vkCmdDrawIndirectCount" + alias, "vkCmdDrawIndexedIndirectCount" + alias), 3)

    def test_a_multi_draw_is_one_record(self):
        self.check(self.scenario("multi_draws"), draws("vkCmdDraw", "vkCmdDrawMultiEXT", "vkCmdDrawMultiIndexedEXT"), 5)

    def test_byte_count_draw(self):
        self.check(self.scenario("byte_count_draw"), draws("vkCmdDraw", "vkCmdDrawIndirectByteCountEXT"), 1)

    def test_transfers(self):
        for suffix, arguments in (("", ["transfers"]), ("2", ["transfers2"]), ("2KHR", ["transfers2", "KHR"])):
            with self.subTest(suffix):
                run = self.unnoticed(*arguments)
                self.check(run, SET_UP + [("copy", call + suffix, size) for call, size in COPIES], 0)
                self.assertIn(b"updated".hex(), run.stdout)

    def test_more_stamps_than_a_query_pool_holds(self):
        self.assert_ran(self.scenario("many_draws", 0), first=6000)
        run = self.scenario("many_draws", 7)
        self.assert_counts(run, first=6000)
        self.assert_passes_hold(run, [2000])

    def test_adjacent_commands_share_a_stamp_and_a_barrier_belongs_to_neither(self):
        run = self.scenario("long_then_short")
        self.assert_counts(run, first=15, slow=500, second=5)
        self.assert_ordered(run.commands())
        self.assertEqual(list(run.count("submit").values()), [5] * 5)
        for submit in run.count("submit"):
            *adjacent, short = run.commands(submit=submit)
            self.assertEqual([record["end_ns"] for record in adjacent[:-1]], [record["start_ns"] for record in adjacent[1:]])
            self.assertAlmostEqual(sum(record["duration_ns"] for record in adjacent)
                                   / (adjacent[-1]["end_ns"] - adjacent[0]["start_ns"]), 1, delta=0.01)
            self.assertLess(adjacent[-1]["end_ns"], short["start_ns"])
        fastest = {name: min(record["duration_ns"] for record in run.commands(name=name)) for name in ("slow", "second")}
        self.assertLess(fastest["second"] * 3, fastest["slow"])

    def test_own_timestamps_fall_between_the_profilers(self):
        run = self.scenario("own_timestamps", env={"PrintTimestampPacketContents": "1"})
        self.assertEqual(run.names(), {"first": 1, "slow": 1, "second": 1})
        own = [int(ticks) for ticks in re.findall(r"^\d+$", run.stdout, re.M)]
        first, slow, second = (list(map(int, pair)) for pair in re.findall(r"context start: (\d+), context end: (\d+)", run.stdout))
        ticks = [*first, own[0], *slow, own[1], *second]
        self.assertEqual(ticks, sorted(ticks))

    def test_own_occlusion_query(self):
        run = self.scenario("own_occlusion")
        self.assert_ran(run, first=3)
        self.assertEqual(run.stdout.split()[0], "128")

    def test_own_statistics_query(self):
        run = self.scenario("own_statistics")
        self.assert_counts(run, first=1, second=5)
        self.assertEqual(run.names(), {"first": 1, "second": 2})
        self.assert_ordered(run.commands())
        self.assertEqual(run.stdout.split()[0], "4")


class Modern(CommandCase):
    PROGRAM = "vulkan-modern"

    def test_meshes(self):
        self.check(self.scenario("meshes", optional=True),
                   [("draw", "vkCmdDrawMeshTasksEXT", [3, 2, 1]),
                    *draws("vkCmdDrawMeshTasksIndirectEXT", "vkCmdDrawMeshTasksIndirectCountEXT")], 14)

    def test_rays(self):
        self.check(self.scenario("rays", optional=True),
                   [("trace_rays", "vkCmdTraceRaysKHR", [4, 3, 2]), ("trace_rays", "vkCmdTraceRaysIndirectKHR", None),
                    ("trace_rays", "vkCmdTraceRaysIndirect2KHR", None)], 34)

    def test_acceleration_structures(self):
        dispatch = ("dispatch", "vkCmdDispatch", [1, 1, 1])
        copies = ("AccelerationStructure", "AccelerationStructureToMemory", "MemoryToAccelerationStructure")
        self.check(self.scenario("structures", optional=True),
                   [dispatch, ("other", "vkCmdBuildAccelerationStructuresKHR", None),
                    *(("copy", f"vkCmdCopy{what}KHR", None) for what in copies), dispatch], 2)

    def test_generated_commands(self):
        self.check(self.scenario("generated", optional=True),
                   [("other", "vkCmdPreprocessGeneratedCommandsEXT", None), ("dispatch", "vkCmdExecuteGeneratedCommandsEXT", None)], 5)

    def test_indirect_copy(self):
        run = self.scenario("indirect_copy", optional=True)
        self.check(run, [("copy", "vkCmdCopyMemoryIndirectKHR", None)], 0)
        self.assertEqual(run.stdout.split()[0], "arrived")
