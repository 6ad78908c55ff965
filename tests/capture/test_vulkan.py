"""The measuring and printing settings in Vulkan."""
import collections
import struct

import harness
from harness import Route
from programs.program_case import ProgramCase
from shared_cases import SharedCases, variables

MODULES = harness.BUILD / "tests/names"


def code(name):
    return f"file={MODULES / name}.spv"


def pipeline(name, module="plain"):
    return [code(module), "module", "pipeline", f"name={name}"]


GRAPHICS = [code("vertex"), "module=vertex", code("fragment"), "module=fragment", "graphics", "name=triangle"]


class VulkanCase(ProgramCase):
    def profile(self, *steps, **settings):
        return self.run_program([harness.program("name-steps"), *steps], Route.VULKAN_BY_NAME, validate=True,
                                api="vulkan", env=variables(settings))

    def driver_calls(self, *steps, **settings):
        calls = self.captured_calls([harness.program("name-steps"), *steps], variables(settings), Route.VULKAN_BY_NAME)
        return collections.Counter(call["name"] for call in calls)

    def stamps(self, *steps, **settings):
        return self.driver_calls(*steps, **settings)["vkCmdWriteTimestamp"]


class Shared(SharedCases, VulkanCase):
    SIZES = "global size: (8, 2, 1), local size: (8, 2, 1), groups: (1, 1, 1)"
    BUILDS, BUILD_CALL = 2, "vkCreateComputePipelines"

    def steps(self, words, **settings):
        """Labels are the command buffers', and span submissions."""
        translated = {"frame": ["own-mark=frame"], "first": ["bind=1", "dispatch", "submit"],
                      "second": ["bind=3", "dispatch", "submit"]}
        return self.profile(*pipeline("first"), *pipeline("second"),
                            *(step for word in words.split() for step in translated.get(word, [word])), **settings)


class Queries(VulkanCase):
    WORK = [*pipeline("blur"), "dispatch", "fill", "label=post", "dispatch", "label", *pipeline("sum"), "dispatch"]

    def test_what_is_left_out_gets_no_query(self):
        for settings, names in (({}, ["blur", "vkCmdFillBuffer", "blur", "sum"]), ({"kinds": "fill"}, ["vkCmdFillBuffer"]),
                                ({"include": "blur"}, ["blur", "blur"]), ({"include": "vkCmdFill*"}, ["vkCmdFillBuffer"]),
                                ({"exclude": "post,sum"}, ["blur", "vkCmdFillBuffer"])):
            with self.subTest(**settings):
                self.assertEqual([record["name"] for record in self.profile(*self.WORK, **settings).commands()], names)
                self.assertEqual(self.stamps(*self.WORK, **settings), 2 * len(names))

    def test_a_label_pattern_stops_costing_queries_once_it_is_understood(self):
        self.assertEqual(len(self.profile(*self.WORK, include="post").commands()), 1)
        self.assertEqual(self.stamps(*self.WORK, "dispatch", "dispatch", include="post"), 2 * 3)

    def test_a_name_from_the_programs_symbols_can_be_chosen(self):
        steps = ["embedded", "module", "pipeline", "dispatch", *pipeline("other"), "dispatch"]
        self.assertEqual(self.profile(*steps, include="reduce_*").names(), {"reduce_f32": 1})
        self.assertEqual(self.stamps(*steps, include="reduce_*"), 2)

    def test_a_queue_label_brings_in_what_was_recorded_before_it(self):
        run = self.profile(*pipeline("blur"), "dispatch", "submit", "queue-label=timed", "again", "queue-label", "again",
                           include="timed")
        self.assertEqual(run.count("submit"), {1: 1})
        self.assert_all_timed(run)

    def test_a_pattern_that_fits_a_name_and_an_outer_label_loses_no_record(self):
        run = self.profile(*pipeline("shadow_blur"), *pipeline("other"), "queue-label=shadow pass", "dispatch",
                           "submit=bound", "sleep=400", "dispatch", include="shadow*")
        self.assertEqual([record.get("unmeasured") for record in run.commands()],
                         ["included only by a label from outside its command buffer", None])

    def test_a_buffer_recorded_before_the_window_is_timed_inside_it(self):
        run = self.profile(*pipeline("blur"), "dispatch", "submit", *["again"] * 5, submits="3-4")
        self.assertEqual(run.count("submit"), {3: 1, 4: 1})
        self.assert_all_timed(run)

    def test_nothing_is_stamped_once_the_window_is_over(self):
        steps = [*pipeline("blur"), *["dispatch", "own-mark=frame", "submit=bound"] * 10]
        self.assertEqual(self.stamps(*steps, submits="-2"), 2 * 3)
        self.assertEqual(self.stamps(*steps, frames="1-2"), 2 * 3)

    def test_frames_can_start_inside_a_command_buffer(self):
        run = self.profile(*pipeline("embed"), *["dispatch", "fill"] * 3, "submit", "again", frame_on="embed", frames="3-4")
        self.assertEqual([(record["submit"], record["frame"]) for record in run.commands()], [(0, 3), (0, 3), (1, 4), (1, 4)])


class Granularity(VulkanCase):
    WORK = [*pipeline("blur"), "dispatch", *GRAPHICS, "draw", "draw", "submit", "again"]

    def kinds(self, run):
        return [(record["kind"], record.get("stands_in", False)) for record in run.records if record["type"] == "command"]

    def test_passes_stand_in_for_their_draws(self):
        run = self.profile(*self.WORK, granularity="pass")
        self.assertEqual(self.kinds(run), [("dispatch", False), ("render_pass", True), ("render_pass", True)] * 2)
        self.assertEqual(self.stamps(*self.WORK, granularity="pass"), 6)

    def test_passes_stand_in_for_draws_whose_kind_is_left_out(self):
        self.assertEqual(self.kinds(self.profile(*self.WORK, kinds="render_pass")), [("render_pass", True)] * 4)
        self.assertEqual(self.kinds(self.profile(*self.WORK, exclude="triangle,blur")), [("render_pass", False)] * 4)

    def test_one_record_a_submission(self):
        run = self.profile(*self.WORK, granularity="submit")
        self.assertEqual(self.kinds(run), [("batch", True)] * 2)
        self.assertTrue(all(record["duration_ns"] > 0 for record in run.commands("batch")))
        self.assertEqual(self.stamps(*self.WORK, granularity="submit"), 2)

    def test_isolate_adds_barriers_outside_passes_and_the_summary_says_so(self):
        plain, isolated = self.driver_calls(*self.WORK), self.driver_calls(*self.WORK, isolate=1)
        self.assertEqual(isolated["vkCmdPipelineBarrier"] - plain["vkCmdPipelineBarrier"], 2 * 3)
        run = self.profile(*self.WORK, isolate=1)
        self.assertEqual(run.names(), {"blur": 2, "triangle": 4})
        self.assertIn("isolated by barriers", run.stderr)
        self.assertNotIn("no barriers", run.stderr)


class PushConstants(VulkanCase):
    VALUES = f"push=0:512:64:0xffffffff:{struct.unpack('I', struct.pack('f', 0.25))[0]}:8:4:1:2"

    def args(self, *steps, **settings):
        return [record.get("args") for record in self.profile(*steps, **settings).commands()]

    def test_they_are_off_by_default(self):
        self.assertEqual(self.args(*pipeline("gemm", "push"), self.VALUES, "push=32:0:0:0:0:0", "dispatch"), [None])

    def test_values_are_typed_and_follow_each_push(self):
        rest = "columns=64,bias=-1,scale=0.25,tile=(8,4),steps=(1,2)"
        self.assertEqual(self.args(*pipeline("gemm", "push"), self.VALUES, "dispatch", "dispatch", "fill", "push=0:7",
                                   "push=48:9", "dispatch", *pipeline("none"), "dispatch", args=1),
                         [f"rows=512,{rest}", f"rows=512,{rest}", None, f"rows=7,{rest},late=9", None])

    def test_fields_without_names_go_by_their_offsets(self):
        self.assertEqual(self.args(*pipeline("gemm", "push-stripped"), self.VALUES, "dispatch", args=1),
                         ["0=512,4=64,8=-1,12=0.25,16=(8,4),24=(1,2)"])
