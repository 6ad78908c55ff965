import harness
import settings_support
from cli_support import work

PACKETS = "print_timestamp_packet_contents"


class Precedence(settings_support.TestCase):
    def test_each_source_beats_the_one_before(self):
        env, options = {"GPUSTAMP_CONFIG": None, "XDG_CONFIG_HOME": None, "HOME": self.scratch}, []

        def check(on, source, place=None, line=None):
            entry = {"value": str(on), "source": source, "place": place and str(place), "line": line}
            self.assertEqual(self.settings(*options, env=env)[PACKETS], {k: v for k, v in entry.items() if v})
            runs = [self.gpustamp("run", *options, *work(count=2), env=env)]
            if not options:
                runs.append(self.run_program(work(count=2), harness.Route.AS_GIVEN, env=env))
            for run in runs:
                self.assertEqual(run.stdout.count("Timestamp"), 2 * on)

        check(0, "default")
        self.config(".config/gpustamp/config.yaml", f"{PACKETS}: yes")
        check(1, "file", self.scratch / ".config/gpustamp/config.yaml", 1)
        self.config("xdg/gpustamp/config.yaml", f"\n{PACKETS}: no")
        env["XDG_CONFIG_HOME"] = self.scratch / "xdg"
        check(0, "file", self.scratch / "xdg/gpustamp/config.yaml", 2)
        env |= self.config("igdrcl.config", "PrintTimestampPacketContents = 1")
        check(1, "file", self.scratch.resolve() / "igdrcl.config", 1)
        self.config("vk_layer_settings.txt", f"gpustamp_profiler.{PACKETS} = false")
        check(0, "layer_file", self.scratch.resolve() / "vk_layer_settings.txt", 1)
        env = {"PrintTimestampPacketContents": "1"} | env
        check(1, "variable", "PrintTimestampPacketContents")
        env = {"GPUSTAMP_PrintTimestampPacketContents": "off"} | env
        check(0, "variable", "GPUSTAMP_PrintTimestampPacketContents")
        options = ["--PrintTimestampPacketContents"]
        check(1, "option", "--print-timestamp-packet-contents")

    def inner(self, *options, env=None):
        """The selection that the library states, in a child that has changed its folder."""
        self.gpustamp("run", "-o", "t.jsonl", *options, "--", "sh", "-c", 'cd .. && exec "$@"', "sh", *work(), env=env)
        return [record.get("selection", "") for record in harness.load_records(self.scratch / "t.jsonl")
                if record["type"] == "process"]

    def test_an_empty_value_brings_back_the_default(self):
        env = self.config("a.yaml", "exclude: a\nkinds: dispatch\nframes: 0-\nsubmits: 0-5\ngranularity: COMMAND\n")
        self.assertEqual(self.inner(env=env), ["exclude=a kinds=dispatch submits=0-5"])
        self.assertEqual(self.inner("--exclude", "", "--kinds=", env=env | {"GPUSTAMP_SUBMITS": ""}), [""])

    def test_a_child_in_another_folder_agrees(self):
        self.write("on", b"")
        expected = [f"control_file={self.scratch.resolve()}/on"]
        self.assertEqual(self.inner("--control-file", "on"), expected)
        self.assertEqual(self.inner(env={"GPUSTAMP_CONTROL_FILE": "on"}), expected)
        self.assertEqual(self.inner(env=self.config("sub/a.yaml", "control_file: on")), expected)
        self.config("sub/layers.txt", "gpustamp_profiler.control_file = on")
        self.assertEqual(self.inner(env={"VK_LAYER_SETTINGS_PATH": "sub/layers.txt"}), expected)
        self.config("vk_layer_settings.txt", "gpustamp_profiler.control_file = on")
        self.assertEqual(self.inner(), expected)

    def test_the_print_file_stays_in_a_folder_with_a_percent_sign(self):
        self.scratch /= "100%e"
        self.scratch.mkdir()
        self.inner(f"--{PACKETS}", "--print-file", "%e.log")
        self.inner(f"--{PACKETS}", env=self.config("a.yaml", "print_file: '%e.log'"))
        self.assertEqual((self.scratch / "fake-work.log").read_text().count("Timestamp"), 20)

    def test_the_launcher_honours_summary_and_output(self):
        self.assertIn("kernel", self.gpustamp("run", *work()).stderr)
        self.assertEqual(self.gpustamp("run", "--no-summary", *work()).stderr, "")
        self.assertEqual(self.gpustamp("run", *work(), env=self.config("a.yaml", "summary: no\noutput: t.jsonl")).stderr, "")
        self.assertEqual(self.names("t.jsonl"), {"kernel": 10})


class Options(settings_support.TestCase):
    def test_a_flag_is_a_switch_or_takes_a_value(self):
        show = ["printenv", "GPUSTAMP_ISOLATE"]
        for options, value in [("--isolate", "1"), ("--isolate --", "1"), ("--isolate --args", "1"), ("--Isolate 0", "0"),
                               ("--isolate 1 --", "1"), ("--isolate=0", "0"), ("--isolate off --args", "off"),
                               ("--isolate --no-isolate", "0")]:
            with self.subTest(options):
                self.assertEqual(self.gpustamp("run", *options.split(), *show).stdout, f"{value}\n")
        self.gpustamp("run", "--isolate", "false", status=1)
        self.gpustamp("run", "--isolate", "/bin/false", "--", "x", status=1)

    def test_spellings(self):
        self.assertEqual(self.given("--buffer_limit=5", "--PrintLWSSizes", "--frames", "-20", "-oa.jsonl", "--args", "no"),
                         {"buffer_limit": "5", "print_lws_sizes": "1", "frames": "-20", "output": "a.jsonl", "args": "0"})

    def test_mistakes_stop_the_run(self):
        self.run_refused("no option --granularty; the nearest is --granularity", "--granularty=pass")
        self.run_refused('--kinds is "draws" .*the nearest is draw', "--kinds", "draws")
        self.run_refused('--isolate is "maybe"', "--isolate", "maybe")
        self.run_refused("--include needs a value", "--include")
        self.run_refused("GPUSTAMP_FRAMES is", env={"GPUSTAMP_FRAMES": "a"})
        self.run_refused("PrintLWSSizes is .*must be 1 or 0", env={"PrintLWSSizes": "2"})
        self.run_refused("GPUSTAMP_OUPUT is no setting; the nearest is GPUSTAMP_OUTPUT", env={"GPUSTAMP_OUPUT": "a"})
        self.run_refused("the nearest is GPUSTAMP_ENABLE", env={"GPUSTAMP_ENABLED": "1"})
        self.refused("the nearest is settings", "setings")
        self.refused('takes no argument "a"', "settings", "a")

    def test_other_variables_are_no_mistake(self):
        names = ["ENABLE", "DISABLE", "LAUNCHER_TRACE", "LAUNCHER_FOLDER", "TRACE_PROCESSOR", "TEST_ANYTHING"]
        self.assertEqual(self.given(env={f"GPUSTAMP_{name}": "0" for name in names} | {"PRINTER": "a", "PrintFile": "a"}), {})

    def test_the_table_shows_value_and_origin_as_text(self):
        env = self.config("a.yaml", 'frames: 3\ninclude: "\\e[2J"\nkinds: wrong')
        run = self.gpustamp("settings", "--args", env=env, status=2)
        for line in (r"frames +3 +/.*/a.yaml:1", r"include +\\x1b\[2J +/.*:2", "kinds +all +default", "args +1 +--args",
                     "settings file: /.*/a.yaml"):
            self.assertRegex(run.stdout, f"(?m)^{line}$")
        self.assertIn("a.yaml:3: ", run.stderr)
