"""What a program sees of `run`: its environment, signals and descriptors."""
import json
import os
import pty
import shutil
import signal
import sys
from pathlib import Path

import cli_support
import harness
from cli_support import work

RUN = [str(harness.GPUSTAMP), "run"]
UNSET = dict.fromkeys(["XDG_DATA_DIRS", "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"])


class Environment(cli_support.TestCase):
    def seen(self, launcher=RUN, **env):
        run = harness.execute([*launcher, "env", "-0"], UNSET | env, self.scratch)
        self.assert_status(run, 0)
        return dict(entry.split("=", 1) for entry in run.stdout.split("\0") if entry)

    def test_the_users_vulkan_choices_stay(self):
        theirs = {"VK_INSTANCE_LAYERS": "VK_LAYER_a", "VK_LAYER_PATH": "/layers", "VK_ICD_FILENAMES": "/icd.json"}
        seen = self.seen(XDG_DATA_DIRS="/data", **theirs)
        self.assertLessEqual((theirs | {"GPUSTAMP_ENABLE": "1"}).items(), seen.items())
        self.assertEqual(seen["XDG_DATA_DIRS"], f"{harness.BUILD}/share:/data")
        self.assertEqual(self.seen()["XDG_DATA_DIRS"], f"{harness.BUILD}/share:/usr/local/share:/usr/share")

    def test_the_users_opencl_choices_stay(self):
        ours, similar = str(harness.LIBRARY), f"{harness.LIBRARY}.1"
        variables = "OCL_ICD_VENDORS", "OPENCL_LAYERS", "OCL_ICD_FILENAMES"
        for launcher in (RUN, RUN + RUN):
            self.assertEqual(list(map(self.seen(launcher).get, variables)), [None, ours, ours])
            seen = self.seen(launcher, **dict(zip(variables, ["/a", "/b:/c", similar])))
            self.assertEqual(list(map(seen.get, variables)), ["/a", f"{ours}:/b:/c", f"{similar}:{ours}"])

    def test_a_moved_tree_finds_its_own_files(self):
        tree = self.scratch.resolve() / "moved tree"
        for path in (harness.GPUSTAMP, harness.LIBRARY):
            (tree / path.parent.name).mkdir(parents=True)
            shutil.copy(path, tree / path.parent.name)
        (self.scratch / "link").symlink_to(tree / "bin/gpustamp")
        command = [self.scratch / "link", "run", "sh", "-c", 'echo "$OPENCL_LAYERS"; echo "$XDG_DATA_DIRS"']
        run = harness.execute(command, {"XDG_DATA_DIRS": "/data", "TMPDIR": self.temporary}, self.scratch)
        self.assertEqual(run.stdout, f"{tree}/lib/libgpustamp.so\n{tree}/share:/data\n")
        self.assertIn("Vulkan work will not be profiled", run.stderr)
        self.assertEqual(os.listdir(self.temporary), [])
        shutil.rmtree(tree / "lib")
        run = harness.execute(command, cwd=self.scratch)
        self.assertEqual((run.returncode, run.stdout), (2, ""))
        self.assertIn("libgpustamp.so", run.stderr)

    def test_options_become_settings(self):
        seen = self.seen([*RUN, "--buffer-limit", "7", "--opencl-vendors=/v"], GPUSTAMP_BUFFER_LIMIT="9")
        self.assertEqual((seen["GPUSTAMP_BUFFER_LIMIT"], seen["GPUSTAMP_OPENCL_VENDORS"]), ("7", "/v"))
        run = self.gpustamp("run", "--print-timestamp-packet-contents", "yes", *work(count=3))
        self.assertEqual(run.stdout.count("Timestamp 0, packet 0: "), 3)

    def test_bad_options_are_refused_before_the_program_starts(self):
        self.refused('--buffer-limit is "lots" but must be', "run", "--buffer-limit", "lots", "touch", "started")
        self.refused("no option --bufer-limit", "run", "--bufer-limit", "1", "touch", "started")

    def test_the_programs_options_are_its_own(self):
        self.assertEqual(self.gpustamp("run", "printf", "%s,", "-o", "--help", "--", "").stdout, "-o,--help,--,,")


class Process(cli_support.TestCase):
    def test_exits_as_the_program_did(self):
        self.write("data")
        self.gpustamp("run", "sh", "-c", "exit 42", status=42)
        self.assertIn("cannot run ./missing", self.gpustamp("run", "./missing", status=127).stderr)
        self.assertIn("cannot run ./data", self.gpustamp("run", "./data", status=126).stderr)
        for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGSEGV):
            self.gpustamp("run", "sh", "-c", f"ulimit -c 0; kill -{number:d} $$", status=-number)

    def test_signal_state_and_descriptors_are_inherited_unchanged(self):
        def unusual_start():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
            os.close(0)
            os.close(2)

        with self.write("extra").open() as extra:
            for command in (["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"], ["ls", "/proc/self/fd"]):
                for options in ({}, {"preexec_fn": unusual_start, "pass_fds": [extra.fileno()]}):
                    bare, profiled = (self.finish(self.start(prefix + command, **options)) for prefix in ([], RUN))
                    self.assertTrue(bare.stdout)
                    self.assertEqual((profiled.returncode, profiled.stdout), (0, bare.stdout))

    def test_a_closed_stderr_does_not_damage_the_trace(self):
        self.finish(self.start([*RUN, "-o", "t.gpustamp", *work()], preexec_fn=lambda: os.close(2)))
        report = json.loads(self.gpustamp("report", "--json", "t.gpustamp").stdout)
        self.assertEqual((report["commands"], report["damaged_bytes"]), (10, 0))

    def hold(self, prefix=(), **options):
        launcher = self.start([*RUN, "-o", "t.jsonl", *prefix, *work("kernel", 10, "hold")], **options)
        self.assertEqual(launcher.stdout.readline(), "ready\n")
        return launcher

    def expect_one_interrupt(self, launcher):
        self.assertEqual(launcher.stdout.readline(), f"{signal.SIGINT:d}\n")
        # Lower numbers are taken first, so a second SIGINT would come before this.
        launcher.terminate()
        self.assertEqual(launcher.stdout.read(), f"{signal.SIGTERM:d}\n")
        self.assert_status(self.finish(launcher), 5)
        self.assertEqual(self.names("t.jsonl"), {"kernel": 10})

    def test_a_signal_to_the_launcher_is_forwarded(self):
        for prefix in ([], RUN):
            launcher = self.hold(prefix)
            launcher.send_signal(signal.SIGINT)
            self.expect_one_interrupt(launcher)

    def test_a_signal_to_the_group_arrives_once(self):
        for prefix in ([], RUN, ["setsid"]):
            launcher = self.hold(prefix)
            os.killpg(launcher.pid, signal.SIGINT)
            self.expect_one_interrupt(launcher)

    def test_only_the_launcher_answers_to_its_name(self):
        launcher = self.hold()
        children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text(encoding="ascii").split()
        self.assertEqual(len(children), 2)
        for child in children:
            self.assertNotIn(b"gpustamp", Path("/proc", child, "comm").read_bytes())
            self.assertNotIn(b"t.jsonl", Path("/proc", child, "cmdline").read_bytes())

    def test_ctrl_c_on_a_terminal_arrives_once(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        name = os.ttyname(terminal)
        launcher = self.hold(preexec_fn=lambda: os.close(os.open(name, os.O_RDWR)))
        os.write(keyboard, b"\x03")
        self.expect_one_interrupt(launcher)

    def test_the_trace_is_finished_after_a_fatal_interrupt(self):
        script = ("import os, signal, subprocess, sys; subprocess.run(sys.argv[1:]);"
                  "signal.signal(signal.SIGINT, signal.SIG_DFL); os.killpg(0, signal.SIGINT)")
        run = self.gpustamp("run", "-o", "t.jsonl", sys.executable, "-c", script, *work(), status=-signal.SIGINT)
        self.assertIn("10 commands", run.stderr)
        self.assertEqual(self.names("t.jsonl"), {"kernel": 10})
