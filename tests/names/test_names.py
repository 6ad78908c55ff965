"""Names, variants, hashes, work-group sizes and labels of Vulkan commands."""
import os
import struct
from pathlib import Path

import harness
from harness import Route

RUN = ["module", "pipeline", "dispatch"]


def code(name):
    return f"file={Path(__file__).with_name(name + '.spv')}"


class StepsCase(harness.TestCase):
    def profile(self, *steps, validate=True, optional=False):
        """`optional` is for features that the default driver may lack."""
        command = [harness.program("name-steps"), *steps]
        if optional and (bare := harness.execute(command)).returncode == harness.SKIP_STATUS:
            self.skipTest(bare.stderr.strip())
        run = self.run_program(command, Route.VULKAN_BY_NAME, validate=validate, api="vulkan")
        self.assert_all_timed(run)
        return run

    def values(self, key, *steps, **options):
        return [record.get(key) for record in self.profile(*steps, **options).commands()]


class Sources(StepsCase):
    def test_each_source_yields_to_the_one_before(self):
        names = self.values("name",
                            code("source"), "module", "name=from_module", "pipeline", "name=from_pipeline", "dispatch",
                            "pipeline", "dispatch",
                            *RUN,
                            "embedded", *RUN,
                            code("entry"), "entry=denoise", *RUN,
                            code("helper"), "entry=main", *RUN,
                            code("plain"), *RUN)
        self.assertEqual(names[:-1], ["from_pipeline", "from_module", "tally.comp", "reduce_f32", "denoise", "sharpen"])
        self.assertRegex(names[-1], r"^compute_[0-9a-f]{8}$")

    def test_a_symbol_names_a_patched_copy_of_its_shader(self):
        exact, patched = self.profile("embedded", *RUN, "embedded=patched", *RUN).commands()
        self.assertEqual((exact["name"], patched["name"]), ("reduce_f32", "reduce_f32"))
        self.assertNotEqual(exact["code_hash"], patched["code_hash"])

    def test_the_file_in_non_semantic_debug_information(self):
        self.assertEqual(self.values("name", code("debug-info"), *RUN), ["tally.comp"])

    def test_names_that_say_nothing_are_passed_over(self):
        steps = [code("source"), "module", "name=Compute Shader", "pipeline", "name=main", "dispatch"]
        self.assertEqual(self.values("name", *steps), ["tally.comp"])

    def test_the_name_at_recording_counts(self):
        names = self.values("name", code("helper"), "module", "pipeline", "name=first", "dispatch", "name=second",
                            "dispatch", "name=", "dispatch", "name-module=late", "dispatch", "name=too_late")
        self.assertEqual(names, ["first", "second", "sharpen", "late"])

    def test_debug_markers_work_though_the_driver_lacks_them(self):
        steps = [code("plain"), "module", "marker-name=module_mark", "pipeline", "marker=outer", "dispatch",
                 "marker-name=pipeline_mark", "label=inner", "dispatch", "label", "marker", "dispatch"]
        # The validation layer brings the extension itself, so it goes both ways.
        for validate in (False, True):
            with self.subTest(validate=validate):
                records = self.profile(*steps, validate=validate).commands()
                self.assertEqual([(record["name"], record.get("labels")) for record in records],
                                 [("module_mark", ["outer"]), ("pipeline_mark", ["outer", "inner"]),
                                  ("pipeline_mark", None)])

    def test_inline_modules(self):
        records = self.profile(code("source"), *RUN, "inline", "dispatch", "inline=chained", "dispatch").commands()
        self.assertEqual([record["name"] for record in records], ["tally.comp", "tally.comp", "chained"])
        self.assertEqual(len({record["code_hash"] for record in records}), 1)

    def test_hostile_names_stay_text(self):
        name = 'a"\\\x1b[2J\n\u202e\u00e9'
        run = self.profile(code("plain"), "module", "pipeline", f"name={name}", f"label={name}", "dispatch", "label",
                           "name=" + os.fsdecode(b"bad\xff"), "dispatch", "name=" + "x" * 100_000, "dispatch",
                           validate=False)
        self.assertEqual([record["name"] for record in run.commands()], [name, "bad\ufffd", "x" * 4096])
        self.assertEqual(run.commands()[0]["labels"], [name])
        self.assertNotRegex(run.stderr, "[\x1b\u202e]")


class Code(StepsCase):
    def test_an_edit_changes_the_hash_and_not_the_name(self):
        steps = [code("source"), *RUN, code("source-edited"), *RUN, code("plain"), *RUN, code("plain-edited"), *RUN]
        hashes = self.values("code_hash", *steps)
        self.assertEqual(len(set(hashes)), 4)
        again = self.profile(*steps).commands()
        self.assertEqual([record["code_hash"] for record in again], hashes)
        self.assertEqual([record["name"] for record in again],
                         ["tally.comp", "tally.comp", f"compute_{hashes[2][:8]}", f"compute_{hashes[3][:8]}"])

    def test_constants_make_the_variant_and_the_group_size(self):
        tenth = struct.unpack("I", struct.pack("f", 0.1))[0]
        for module in ("specialized", "specialized-1.6"):
            with self.subTest(module=module):
                records = self.profile(code(module), *RUN, f"constant=2:{tenth}", "constant=0:16", "constant=3:1",
                                       "constant=1:0xfffffffd", "constant=99:5", "pipeline", "dispatch").commands()
                self.assertEqual([(record.get("variant"), record["group_size"]) for record in records],
                                 [(None, [2, 4, 1]), ("0=16,OFFSET=-3,SCALE=0.1,FAST=1", [16, 4, 1])])
                self.assertEqual(records[0]["code_hash"], records[1]["code_hash"])

    def test_variants_are_rows_of_their_own(self):
        run = self.profile(code("specialized"), "module", "name=gemm", "constant=0:4", "pipeline", "dispatch",
                           "constant=0:8", "pipeline", "dispatch")
        self.assertRegex(run.stderr, r"gemm \[0=4\] +1 ")
        self.assertRegex(run.stderr, r"gemm \[0=8\] +1 ")

    def test_a_compile_is_tied_to_its_commands_by_the_hash(self):
        run = self.profile(code("source"), *RUN)
        compiles = [record for record in run.records if record.get("call") == "vkCreateComputePipelines"]
        self.assertEqual([(record["type"], record["name"], record["code_hash"]) for record in compiles],
                         [("host", "tally.comp", run.commands()[0]["code_hash"])])

    def test_the_summary_says_how_to_get_names_only_when_they_are_missing(self):
        self.assertIn("vkSetDebugUtilsObjectNameEXT", self.profile(code("plain"), *RUN).stderr)
        self.assertNotIn("unnamed", self.profile(code("source"), *RUN).stderr)

    def test_the_advice_is_the_programs_own_where_it_is_known(self):
        command = ["bash", "-c", 'exec -a dxvk "$@"', "-", harness.program("name-steps"), code("plain"), *RUN]
        self.assertIn("DXVK_DEBUG=markers", self.run_program(command, Route.LAUNCHER).stderr)


class Graphics(StepsCase):
    def test_the_fragment_shader_leads_among_equal_sources(self):
        names = self.values("name",
                            code("vertex-source"), "module=vertex", code("fragment-source"), "module=fragment",
                            "graphics", "draw",
                            code("fragment"), "module=fragment", "name=fragment", "graphics", "draw",
                            code("vertex"), "module=vertex", "graphics", "draw")
        self.assertEqual(names[:2], ["paint.frag", "corner.vert"])
        self.assertRegex(names[2], r"^fragment_[0-9a-f]{8}$")

    def test_a_linked_pipeline_is_the_same_code_as_a_whole_one(self):
        run = self.profile(code("vertex"), "module=vertex", code("fragment-source"), "module=fragment",
                           "graphics", "draw",
                           "library", "name=shared_interface", "library=fragment", "library=vertex", "link", "draw",
                           "library", "library=vertex", "library=fragment", "name=water", "link", "draw",
                               "name=lake", "draw", "name=", "draw", validate="collect")
        # Validation 1.3.239 looks for the blend state in the link and not in its library, with or without us.
        self.assertEqual([message for message in run.validation_messages if "renderPass-06054" not in message], [])
        records = run.commands()
        self.assertEqual([record["name"] for record in records], ["paint.frag", "paint.frag", "water", "lake", "water"])
        self.assertEqual(len({record["code_hash"] for record in records}), 1)


class ShaderObjects(StepsCase):
    def test_compute(self):
        records = self.profile(code("specialized"), "constant=0:8", "object", "name=scan", "dispatch",
                               code("source"), *RUN, code("helper"), "object", "dispatch", optional=True).commands()
        self.assertEqual([(record["name"], record.get("variant"), record["group_size"]) for record in records],
                         [("scan", "0=8", [8, 4, 1]), ("tally.comp", None, [8, 2, 1]), ("sharpen", None, [8, 2, 1])])

    def test_graphics_stages_combine_as_in_a_pipeline(self):
        records = self.profile(code("vertex-source"), "module=vertex", "object=vertex",
                               code("fragment"), "module=fragment", "object=fragment", "draw-objects",
                               "name=glow", "draw-objects", "graphics", "draw", optional=True).commands()
        self.assertEqual([record["name"] for record in records], ["corner.vert", "glow", "corner.vert"])
        self.assertEqual(len({record["code_hash"] for record in records}), 1)


class Labels(StepsCase):
    START = [code("source"), "module", "pipeline"]

    def test_queue_labels_enclose_those_that_span_command_buffers(self):
        labels = self.values("labels", *self.START, "queue-label=token", "label=layer", "dispatch", "submit=bound",
                             "label=attention", "dispatch", "label", "label", "dispatch", "submit=bound",
                             "queue-label", "dispatch")
        self.assertEqual(labels, [["token", "layer"], ["token", "layer", "attention"], ["token"], None])

    def test_the_submitting_threads_marks_come_first(self):
        records = self.profile(*self.START, "queue-label=queue", "own-mark=thread", "own-mark=frame", "dispatch",
                               "submit=bound", "own-mark", "own-mark=frame", "dispatch").commands()
        self.assertEqual([(record["labels"], record["frame"]) for record in records],
                         [(["thread", "queue"], 1), (["queue"], 2)])

    def test_labels_that_are_never_closed_collapse(self):
        labels = self.values("labels", *self.START, *["queue-label=token", "dispatch", "submit=bound"] * 100)
        self.assertEqual(labels, [["token"]] * 100)

    def test_depth_is_bounded_and_closing_stays_in_step(self):
        opened = [f"level {depth}" for depth in range(100)]
        labels = self.values("labels", *self.START, *(f"label={label}" for label in opened), "dispatch",
                             *["label"] * 98, "dispatch", "label", "label")
        self.assertEqual(labels, [opened[:32], opened[:2]])

    def test_command_buffer_names_are_in_the_trace_with_their_renames(self):
        run = self.profile(*self.START, "name-buffer=upload", "dispatch", "name-buffer=main pass")
        self.assertEqual([(record["object_type"], record["handle"], record["name"])
                          for record in run.records if record["type"] == "object"],
                         [("command_buffer", run.commands()[0]["command_buffer"], name) for name in ("upload", "main pass")])
