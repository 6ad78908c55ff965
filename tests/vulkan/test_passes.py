"""Render passes as containers: their styles, subpasses, suspension and multiview."""
import re

from known_bugs import KnownBugs

PACKET = re.compile(r"^Timestamp (\d+), packet (\d+): global start: (\d+), global end: (\d+), "
                    r"context start: \d+, context end: \d+$", re.M)


def packets_by_command(text):
    """For each command, the start and end of each of its packets."""
    commands, previous = [], None
    for index, _, start, end in PACKET.findall(text):
        if index != previous:
            commands.append([])
        commands[-1].append((int(start), int(end)))
        previous = index
    return commands


class Passes(KnownBugs):
    PROGRAM = "vulkan-passes"

    def test_subpasses_keep_their_identity(self):
        for style, call in (("1", "vkCmdBeginRenderPass"), ("2", "vkCmdBeginRenderPass2"), ("2KHR", "vkCmdBeginRenderPass2")):
            with self.subTest(style):
                run = self.scenario("styles", style)
                self.assert_ran(run, first=8, second=4, blocked=2)
                self.assert_passes_hold(run, [6, 6])
                render_pass, framebuffer = run.stdout.split()[:2]
                identity = {"render_pass": render_pass, "framebuffer": framebuffer}
                self.assertEqual(len(run.commands("render_pass", call=call, name="scene", subpass=None, **identity)), 2)
                self.assertEqual([draw["subpass"] for draw in run.commands("draw", **identity)], [0, 0, 1, 1, 2, 2] * 2)
                self.assertEqual(len(run.commands("dispatch", render_pass=None, framebuffer=None, subpass=None)), 2)

    def test_dynamic_rendering(self):
        for style in ("dynamic", "dynamicKHR"):
            with self.subTest(style):
                run = self.scenario("styles", style)
                self.assert_ran(run, first=4, blocked=2)
                self.assert_passes_hold(run, [2, 2])
                self.assertEqual(run.count("call", "render_pass"), {"vkCmdBeginRendering": 2})

    def test_suspended_rendering(self):
        for shape in ("buffer", "primaries", "secondaries", "contents"):
            with self.subTest(shape):
                run = self.no_worse_than_bare("suspended", shape)
                self.assert_ran(run, first=12, second=4)
                self.assert_passes_hold(run, [2] * 6)

    def test_simultaneous_buffers_that_resume_are_unmeasured(self):
        run = self.scenario("suspended", "simultaneous")
        self.assert_counts(run, first=12, second=4)
        self.assertEqual(["unmeasured" in record for record in run.commands()], ([False] * 3 + [True] * 5) * 2)
        self.assert_ordered(record for record in run.commands() if "unmeasured" not in record)

    def test_multiview_has_a_packet_for_each_stamped_view(self):
        stamps_every_view = self.queries_filled_by_multiview_stamp() == 3
        for style, views in (("1", [3, 3, 2, 2, 1, 1]), ("2", [3, 3, 2, 2, 1, 1]), ("dynamic", [3, 3])):
            with self.subTest(style):
                run = self.scenario("multiview", style, env={"PrintTimestampPacketContents": "1"})
                packets = packets_by_command(run.stdout)
                draws = views if stamps_every_view else [1] * len(views)
                self.assertEqual([len(each) for each in packets], [1, *draws, 1] * 2)
                records = [record for record in run.records if record["type"] == "command"]
                self.assertEqual([(record["start_ns"], record["end_ns"]) for record in records],
                                 [(min(start for start, _ in each), max(end for _, end in each)) for each in packets])
                self.assert_passes_hold(run, [len(views)] * 2)
                bare = self.bare(self.PROGRAM, "multiview", style, validate=False)
                self.assertIn(bare.stdout.splitlines()[-1], run.stdout.splitlines())
