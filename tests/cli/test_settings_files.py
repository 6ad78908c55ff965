import os

import harness
import settings_support
from cli_support import work

YAML = "frames: 10-20\nkinds: [dispatch, copy]\nprint_lws_sizes: true\ninclude: blur *\n"
LINES = "frames = 10-20\nkinds = dispatch,copy\nPrintLWSSizes = 1\ninclude = blur *\n"
VALUES = {"frames": "10-20", "kinds": "dispatch,copy", "print_lws_sizes": "1", "include": "blur *"}
PRESETS = harness.BUILD / "share/gpustamp/presets"


class Forms(settings_support.TestCase):
    def test_saved_in_any_way(self):
        for name, text in ("a.yaml", YAML), ("a.YML", YAML), ("igdrcl.config", LINES):
            for variant in [text, text.replace("\n", "\r\n"), text.replace("\n", "\r"), "\ufeff" + text, text.strip(),
                            "# top\n\n" + text.replace("\n", "  # note: a = 'b\n\n"), text.replace("\n", " \t\n")]:
                with self.subTest(name=name, variant=variant):
                    self.assertEqual(self.given(env=self.config(name, variant)), VALUES)

    def test_typed_in_any_way(self):
        for name, text in [
                ("a.yaml", "---\nFRAMES: '10-20'\n\"Kinds\":\n- dispatch\n- copy\nprint-lws-sizes: ON\ninclude: \"blur *\"\n"),
                ("a.yaml", '{"frames": "10-20", "kinds": ["dispatch", "copy"], "PrintLWSSizes": 1, "include": ["blur *"]}'),
                ("a.yaml", YAML.encode("utf-16")),
                ("a.conf", "; a\n// b\n  FRAMES='10-20'\nGPUSTAMP_KINDS\t=\tdispatch,copy ; c\nprint-lws-sizes=Yes\n"
                           'gpustamp_profiler.include = "blur *" # d\n')]:
            with self.subTest(text):
                self.assertEqual(self.given(env=self.config(name, text)), VALUES)

    def test_no_content(self):
        for name in "a.yaml", "a.config":
            for text in "", "\n\n", "\ufeff", "# nothing\r\n":
                self.assertEqual(self.given(env=self.config(name, text)), {})
        self.assertEqual(self.given(env=self.config("a.yaml", "---\n...\n---\n")), {})

    def test_yaml_lists_aliases_and_nulls(self):
        text = "include: &slow [a, 'f<b, c>']\nexclude: [*slow, d]\nkinds: []\nframes: ~\noutput:\nframe_on: 'null'\n"
        self.assertEqual(self.given(env=self.config("a.yaml", text)),
                         {"include": r"a,f<b\, c>", "exclude": r"a,f<b\, c>,d", "kinds": "all", "frames": "",
                          "output": "%e-%p.gpustamp", "frame_on": "null"})

    def test_intels_other_flags_pass_and_minus_one_is_the_default(self):
        text = ("PrintDebugMessages = 1\nPrintTimestampPacketUsage = -1\nForceDeviceId = unk\nOdd = \"open\n"
                "PrintKernelDispatchParameters = 0\nPrintDispatchParameters = 1\nPrintLWSSizes = 1\nPrintLWSSizes = -1\n"
                "Summary = -1\nBufferLimit = -1\nFrames = -1\n")
        self.assertEqual(self.given(env=self.config("igdrcl.config", text)),
                         {"print_dispatch_parameters": "1", "print_lws_sizes": "0", "summary": "1",
                          "buffer_limit": "1000000", "frames": "-1"})


class Mistakes(settings_support.TestCase):
    def test_each_has_its_file_line_and_remedy(self):
        for name, text, message in [
                ("a.yaml", "args: 1\r\n\r\ngranularty: pass", ':3: there is no setting "granularty"; the nearest is granularity'),
                ("a.yaml", "\ngranularity: pas", ':2: granularity is "pas" but .*; the nearest is pass'),
                ("a.yaml", "kinds: [copy, dispach]", ":1: .*the nearest is dispatch"),
                ("a.yaml", "isolate: ture", ":1: .*the nearest is true"),
                ("a.yaml", "frames: [10, 20]", ":1: .*not a list; write a range as 10-20"),
                ("a.yaml", "include: {a: b}", ":1: include must be one line of text, or a list"),
                ("a.yaml", 'include: "a\\0b"', ":1: include must be one line of text"),
                ("a.yaml", "include: a\nInclude: b", ":2: include is already set on line 1"),
                ("a.yaml", "args: 1\ninclude: *blur*", ":2: not valid YAML.*quote a value"),
                ("a.yaml", "output: %e.jsonl", ":1: not valid YAML.*quote a value"),
                ("a.yaml", "args: 1\n---\nisolate: 1", ":2: a second YAML document"),
                ("a.yaml", "args = 1", ":1: expected `name: value`"),
                ("a.config", "args: 1", ":1: expected `Name = value`"),
                ("a.config", "A = 1\r\nPrintLWSSize = 1", ":2: .*the nearest is PrintLWSSizes"),
                ("a.config", "frames = 20-10", ':1: frames is "20-10" but must be'),
                ("a.config", 'include = "a", "b"', ":1: quotes must go around the whole value"),
                ("a.config", LINES.encode("utf-16"), ": .*save it as UTF-8")]:
            with self.subTest(text):
                self.run_refused(f"/{name}{message}", env=self.config(name, text))

    def test_limits(self):
        laughs = "a0: &a0 [x]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1},' * 9}]\n" for i in range(1, 12))
        for name, text, message in [
                ("a.yaml", "#" * (2**20 + 1), "at most 1 MiB"), ("a.config", "\n" * (2**20 + 1), "at most 1 MiB"),
                ("a.yaml", "[" * 1_000_000, "nested more than 8 deep"), ("a.yaml", "- " * 500_000, "nested more"),
                ("a.yaml", "".join(f"- &a{i} x\n" for i in range(50_000)), "more than 10000 YAML tokens"),
                ("a.yaml", laughs, "aliases expand"), ("a.yaml", "include: &a [*a]", "aliases expand"),
                ("a.config", "output = " + "x" * 40_000, "longer than 32768 bytes")]:
            with self.subTest(message):
                self.run_refused(message, env=self.config(name, text))
        self.assertEqual(self.given(env=self.config("a.yaml", YAML.ljust(2**20, "#"))), VALUES)

    def test_the_wrong_file_gets_a_screenful_at_most(self):
        run = self.gpustamp("settings", env=self.config("a.txt", "some words\n" * 1000), status=2)
        self.assertEqual(len(run.stderr.splitlines()), 21)

    def test_what_is_no_regular_file_is_not_waited_for(self):
        os.mkfifo(self.scratch / "fifo")
        self.run_refused("missing.yaml: cannot read .*No such file", env={"GPUSTAMP_CONFIG": "missing.yaml"})
        for env in [{"GPUSTAMP_CONFIG": name} for name in ("fifo", ".", "/dev/zero")] + [{"VK_LAYER_SETTINGS_PATH": "fifo"}]:
            self.run_refused("regular file", env=env)
            run = self.run_program(work(), harness.Route.AS_GIVEN, env=env)
            self.assertEqual((run.stderr.count("regular file"), run.names()), (1, {"kernel": 10}))

    def test_the_library_says_it_once_and_keeps_the_rest(self):
        env = self.config("a.yaml", "kinds: dispach\nprint_timestamp_packet_contents: on\nsumary: off\n")
        run = self.run_program(work(count=3), harness.Route.AS_GIVEN, env=env)
        self.assertEqual((run.stderr.count("a.yaml:1: "), run.stderr.count("a.yaml:3: ")), (1, 1))
        self.assertEqual((run.names(), run.stdout.count("Timestamp")), ({"kernel": 3}, 3))


class LayerFile(settings_support.TestCase):
    def test_search_order(self):
        env = {"HOME": self.scratch / "home", "XDG_DATA_HOME": None, "VK_LAYER_SETTINGS_PATH": "missing"}
        for name, change in [("vk_layer_settings.txt", {}),
                             ("folder/vk_layer_settings.txt", {"VK_LAYER_SETTINGS_PATH": "folder"}),
                             ("named.yaml", {"VK_LAYER_SETTINGS_PATH": "named.yaml"}),
                             ("home/.local/share/vulkan/settings.d/vk_layer_settings.txt", {}),
                             ("data/vulkan/settings.d/vk_layer_settings.txt", {"XDG_DATA_HOME": self.scratch / "data"})]:
            self.config(name, f"gpustamp_profiler.include = {name}\n")
            env |= change
            self.assertEqual(self.given(env=env), {"include": name})
        self.assertEqual(self.given(env={"VK_LAYER_SETTINGS_PATH": "home"}), {})

    def test_only_our_keys_count(self):
        others = "khronos_validation.frames = x\nlunarg_screenshot.frames = 1\nframes = 2\nstray words\n"
        self.config("vk_layer_settings.txt", others + "GPUSTAMP_profiler.Args = true\n")
        self.assertEqual(self.given(), {"args": "1"})
        for line, message in [("gpustamp_profiler.lws = 1", "nearest is print_lws_sizes"),
                              ("gpustamp_profiler.args: 1", "expected"), ("gpustamp.args = 1", "must start with")]:
            self.config("vk_layer_settings.txt", others + line)
            self.run_refused(f"vk_layer_settings.txt:5: .*{message}")


class Presets(settings_support.TestCase):
    def test_each_gives_what_its_name_says(self):
        defaults = {name: entry["value"] for name, entry in self.settings().items()}
        expected = {
            "all.yaml": defaults,
            "debug.config": {name: "1" for name in defaults if name.startswith("print_") and name != "print_file"},
            "frames.yaml": {"frames": "300-359", "granularity": "pass"},
            "kernels.yaml": {"kinds": "dispatch", "isolate": "1", "args": "1"},
            "light.yaml": {"granularity": "submit"},
            "on-demand.yaml": {"control_file": str(self.scratch.resolve() / "gpustamp.on")}}
        self.assertEqual({path.name: self.given(env={"GPUSTAMP_CONFIG": path}) for path in PRESETS.iterdir()}, expected)
