"""Settings as a Vulkan program meets them: VK_EXT_layer_settings, vk_layer_settings.txt and the manifest."""
import json

import harness
from harness import Route


def give(value_type, name, *values):
    return [value_type, name, len(values), *values]


def selection(run):
    (process,) = [record for record in run.records if record["type"] == "process"]
    return process.get("selection", "")


def messages(run):
    return [line for line in run.stderr.splitlines() if "(ignored)" in line or "too late" in line]


class LayerSettings(harness.TestCase):
    def run_steps(self, *steps, route=Route.VULKAN_BY_NAME, **options):
        return self.run_program([harness.program("layer-settings"), *steps], route, **options)

    def test_the_extension_is_offered_and_takes_effect_by_every_route(self):
        # Loaders older than the extension refuse to enable it, even when a layer offers it.
        env = {"VK_LOADER_DISABLE_INST_EXT_FILTER": "1"}
        for route in Route.VULKAN_BY_NAME, Route.VULKAN_IMPLICIT, Route.LAUNCHER:
            with self.subTest(route):
                run = self.run_steps("enable", *give("string", "kinds", "fill"), *give("u32", "submits", 1), "work",
                                     route=route, env=env)
                self.assertEqual([(command["kind"], command["submit"]) for command in run.commands()], [("fill", 1)])
                self.assertEqual(messages(run), [])

    def test_only_a_program_that_asks_the_layer_sees_the_extension(self):
        steps = ["list", "", 100, "list", "", 2, "list", "", 0]
        bare = self.run_steps(*steps, route=Route.BARE).stdout
        for route in Route.VULKAN_BY_NAME, Route.VULKAN_IMPLICIT, Route.LAUNCHER:
            with self.subTest(route):
                listed = self.run_steps(*steps, "list", harness.LAYER, 5, route=route).stdout
                self.assertEqual(listed, bare + "1 of 1, result 0\nVK_EXT_layer_settings\n")

    def test_every_type_of_value(self):
        for steps, expected in [
                (give("i32", "frames", 0) + give("i64", "submits", 2), "frames=0 submits=2"),
                (give("u64", "frame_on", 2**64 - 1), f"frame_on={2**64 - 1}"),
                (give("f32", "seconds", 1000.5) + give("f32", "exclude", 0.1), "exclude=0.1 seconds=1000.5"),
                (give("f64", "seconds", 999.000000125) + give("f64", "submits", 1), "submits=1 seconds=999.000000125"),
                (give("string", "Kinds", "fill", "copy") + give("string", "frame-on", "a,b", "c"),
                 r"kinds=fill,copy frame_on=a\,b,c"),
                (give("string", "kinds", "fill,copy") + ["split"] + give("string", "frames", "-5"),
                 "kinds=fill,copy frames=-5")]:
            with self.subTest(expected):
                run = self.run_steps(*steps, "work")
                self.assertEqual((selection(run), messages(run)), (expected, []))
        run = self.run_steps(*give("bool", "PrintTimestampPacketContents", 1), *give("bool", "summary", 0), "work")
        self.assertEqual((run.stdout.count("global start"), run.stderr), (6, ""))

    def test_each_step_of_the_precedence(self):
        config, layer_file = self.scratch / "config.yaml", self.scratch / "vk_layer_settings.txt"
        config.write_text("frame_on: file\n")
        env, steps = {"GPUSTAMP_CONFIG": config}, [*give("string", "frame_on", "program"), "work"]
        for route in Route.VULKAN_BY_NAME, Route.LAUNCHER:
            with self.subTest(route):
                def winner(*steps, **more):
                    return selection(self.run_steps(*steps, route=route, env=env | more))
                layer_file.unlink(missing_ok=True)
                self.assertEqual(winner("work"), "frame_on=file")
                self.assertEqual(winner(*give("string", "frame_on"), "work"), "")
                self.assertEqual(winner(*steps), "frame_on=program")
                layer_file.write_text("gpustamp_profiler.frame_on = layer_file\n")
                self.assertEqual(winner(*steps), "frame_on=layer_file")
                self.assertEqual(winner(*steps, GPUSTAMP_FRAME_ON="variable"), "frame_on=variable")

    def test_instances_add_up_until_profiling_starts(self):
        first = [*give("string", "kinds", "copy"), *give("u32", "frames", 0), "instance",
                 *give("string", "kinds", "fill"), "work"]
        run = self.run_steps(*first, *give("string", "kinds", "FILL"), "work")
        self.assertEqual((selection(run), run.count("kind"), messages(run)), ("kinds=fill frames=0", {"fill": 6}, []))
        run = self.run_steps(*first, *give("string", "kinds", "copy"), "work", *give("u32", "frames", 7), "work")
        self.assertEqual(run.count("kind"), {"fill": 9})
        (message,) = messages(run)
        self.assertRegex(message, "too late .* kinds")

    def test_mistakes_are_named_once_and_profiling_goes_on(self):
        steps = [*give("string", "granularty", "pass"), *give("string", "kinds", "fil"), *give("i32", "frames", -1),
                 *give("u32", "submits", 1, 2), *give("f64", "seconds", "nan"), *give("future", "args", 1),
                 *give("string", "VK_LAYER_KHRONOS_validation.enables", "x"), "work"]
        run = self.run_steps(*steps, *steps)
        self.assertEqual((selection(run), run.count("kind")), ("", {"fill": 6, "copy": 6}))
        expected = ["nearest is granularity", "nearest is fill", "frames is negative", "submits takes no list",
                    "seconds is", "args is .* unknown type"]
        self.assertEqual(len(messages(run)), len(expected), run.stderr)
        for message, pattern in zip(messages(run), expected):
            self.assertRegex(message, f"^gpustamp: VK_EXT_layer_settings: .*{pattern}")

    def test_a_disabled_profiler_says_nothing(self):
        run = self.run_steps(*give("string", "kinds", "fil"), "work", env={"GPUSTAMP_DISABLE": "1", "GPUSTAMP_X": "1"})
        self.assertEqual((run.stderr, run.records), ("", []))

    def test_the_manifests_list_every_setting_with_a_default_that_reads_back(self):
        defaults = json.loads(self.gpustamp("settings", "--json").stdout)["settings"]
        for kind in "explicit", "implicit":
            manifest = harness.BUILD / f"share/vulkan/{kind}_layer.d/VkLayer_gpustamp.json"
            listed = json.loads(manifest.read_text())["layer"]["features"]["settings"]
            self.assertEqual([setting["key"] for setting in listed], list(defaults))
            lines = []
            for setting in listed:
                value = setting["default"]
                self.assertTrue(setting["label"] and setting["description"])
                self.assertIsInstance(value, {"BOOL": bool, "INT": int, "FLAGS": list}.get(setting["type"], str))
                text = ",".join(value) if isinstance(value, list) else value
                lines.append(f"gpustamp_profiler.{setting['key']} = {text}\n")
            (self.scratch / "vk_layer_settings.txt").write_text("".join(lines))
            read = json.loads(self.gpustamp("settings", "--json").stdout)["settings"]
            self.assertEqual({name: (entry["value"], entry["source"]) for name, entry in read.items()},
                             {name: (entry["value"], "layer_file") for name, entry in defaults.items()})
