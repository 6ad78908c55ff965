"""`gpustamp top` in tmux, as a person would use it."""
import os
import re
import signal
from pathlib import Path

import harness
import top_support
import traces
from top_support import FAKE_WORK, MS, TOP, row, until


class Program(top_support.TestCase):
    def launch(self, text, before="", after=""):
        self.script(text)
        self.open_terminal()
        self.enter(f"{before} {TOP} -o a.gpustamp -- ./app {after}")

    def test_running_samples_at_three_sizes(self):
        self.script(f"while [ -e app ] && {harness.sample('render')} && {harness.sample('opencl')}; do :; done")
        self.open_terminal()
        self.enter(f"{TOP} -o a.gpustamp --frame-on sky --counters statistics -- ./app")
        screen = self.expect(r"(?s)(?=.*^multiply_strided )(?=.*^sky ).*^counter .*^q end program")
        self.assertRegex(screen, r"^app: live, \d+ commands.*\n.* frames/s, 0 unmeasured, 0 lost\n")
        self.assertNotIn("correct", screen)
        self.resize(200, 60)
        screen = self.expect(r"(?s)^kernel +kind .*time/s.*^input_assembly_vertices .*^q end program")
        self.assertRegex(screen.splitlines()[59], "^q end program")
        self.assertLessEqual(max(map(float, re.findall(r"([\d.]+)%", screen[:screen.index("\ncounter ")]))), 100)
        self.press("c")
        self.expect(r"/s .*, device \d")
        self.press("Escape")
        self.resize(30, 8)
        self.expect(r"^kernel +recent\n(.*%\n){3}and \d+ more kernels\nq end program")
        self.resize(4, 1)
        self.expect(r"\Aq en$")
        self.resize(80, 24)
        self.expect(r"^queue .*busy")
        self.press("q")
        self.expect("^trace: a.gpustamp")
        self.expect_exit(128 + signal.SIGTERM)
        self.assertRegex(self.history(), r"(?s)pixels correct.*products correct.*gpustamp: \d+ commands")

    def test_every_byte_is_shown_after_a_crash(self):
        self.launch(f"{FAKE_WORK} k 3; seq 20000; echo last >&2; await go; printf unfinished; ulimit -c 0; kill -SEGV $$")
        self.assertNotIn("20000", self.expect(r"^k "))
        self.press("o")
        self.expect(r"^20000\nlast$")
        self.press("PageUp")
        self.expect(r"^19991\nq end")
        self.touch("go")
        self.expect_exit(128 + signal.SIGSEGV)
        self.assertIn("".join(f"{i}\n" for i in range(1, 20001)) + "last\nunfinishedgpustamp: 3 commands", self.history())

    def test_the_program_sees_a_terminal_but_gets_no_keys(self):
        self.launch("[ -t 1 ] && [ -t 2 ] && stty size <&1; cat; cat /dev/tty; echo passed; await go")
        self.expect("Waiting for the first command")
        self.press("o")
        self.expect(r"^24 80\n.*/dev/tty.*\npassed$")
        self.press("C-c")
        self.expect_exit(128 + signal.SIGINT)

    def test_redirected_streams_stay_as_they_are(self):
        self.launch("cat; echo aside >&2; await go", before="echo data |", after="> out")
        self.expect("q end program")
        self.touch("go")
        self.expect("^aside")
        self.expect_exit(0)
        self.assertEqual((self.scratch / "out").read_text(), "data\n")

    def test_output_cannot_steer_the_terminal(self):
        self.launch(r"printf '\033]2;taken\007\033[?1049l\033[31mred\033[0m\n10%%\r99%%\n'; await go")
        self.expect("q end program")
        self.press("o")
        self.expect(r"^\\x1b\]2;taken\\x07red\n99%$")
        self.assertEqual(self.ask("alternate_on"), "1")
        self.assertNotEqual(self.ask("pane_title"), "taken")

    def test_pausing_holds_the_display_and_not_the_program(self):
        self.launch(f"{FAKE_WORK} first 1; await go; {FAKE_WORK} second 1; seq 100000; touch done; await never")
        self.expect("^first ")
        self.press("p")
        self.expect("PAUSED")
        self.touch("go")
        until((self.scratch / "done").exists)
        self.press("s")
        self.assertNotIn("second", self.expect("sort:total"))
        self.press("p")
        self.expect("^second ")

    def test_a_second_q_kills(self):
        self.launch("trap 'touch asked' TERM; touch ready; await never")
        until((self.scratch / "ready").exists)
        self.expect("q end program")
        self.press("q")
        until((self.scratch / "asked").exists)
        self.expect("q kill program")
        self.press("q")
        self.expect_exit(128 + signal.SIGKILL)

    def test_detaching_leaves_the_program_running(self):
        self.launch(f"echo before; touch ready; await go; {FAKE_WORK} k 2; echo after; exit 4")
        until((self.scratch / "ready").exists)
        self.expect("d detach")
        self.press("d")
        self.expect(r"^before\n.*app runs on")
        self.expect_restored()
        self.touch("go")
        self.expect(r"^after\ngpustamp: 2 commands")
        self.expect_exit(4)

    def test_job_control(self):
        self.launch(f"await go; {FAKE_WORK} k 2; touch done; await never")
        self.expect("q end program")
        for _ in range(2):
            self.press("C-z")
            self.expect_restored()
            self.expect(r"Stopped.*\n(.*\n)?\$ ?\n*\Z")
            self.enter("clear; bg")
            self.touch("go")
            until((self.scratch / "done").exists)
            self.expect_restored()
            self.enter("fg")
            self.expect(r"(?s)^k .*q end program")
        self.press("q")
        self.expect_exit(128 + signal.SIGTERM)

    def test_killing_top_loses_neither_terminal_nor_output(self):
        self.launch("echo before; touch ready; await go; echo after")
        until((self.scratch / "ready").exists)
        self.expect("q end program")
        os.kill(self.top_pid(), signal.SIGKILL)
        self.expect_restored()
        self.touch("go")
        self.expect(r"(?s)before$.*after$")

    def test_output_that_cannot_be_kept_closes_the_view(self):
        self.launch("seq 20000; await go", before="ulimit -f 16;")
        until(lambda: "20000\n" in self.history() and "runs on" in self.history(), self.history)
        self.assertEqual(re.sub(r"gpustamp: .*\n", "", self.history()).count(
            "".join(f"{i}\n" for i in range(1, 20001))), 1)
        self.touch("go")
        self.expect_exit(0)

    def test_an_unknown_terminal_gets_plain_snapshots(self):
        self.launch(f"echo direct; {FAKE_WORK} k 2; await go", before="TERM=unheard-of")
        self.expect("live, 2 commands")
        self.assertRegex(self.history(), r"(?s)TERM=unheard-of names no terminal.*direct")
        self.touch("go")
        self.expect_exit(0)


class Trace(top_support.TestCase):
    def follow(self, trace, before=""):
        trace.write(self.scratch / "a.gpustamp")
        os.utime(self.scratch / "a.gpustamp", (0, 0))
        self.open_terminal()
        self.again(before)

    def again(self, before=""):
        self.enter(f"clear; {before} sh -c 'echo $$ > top; exec \"$@\"' - {TOP} a.gpustamp")
        self.expect("^q quit")

    def test_sorting_scrolling_and_help(self):
        trace = traces.Trace().process()
        for i in range(1, 41):
            trace.command(f"k{i:02}", i * 50 * MS, i * MS)
        self.follow(trace.command("k07", 3000 * MS, MS).end())
        self.assertEqual(row(self.expect(r"(?s)finished.*mean\nk40 .*sort:total"), "k40")[-1], "40.0 ms")
        self.press("End")
        self.expect(r"^k01 .*\nq quit")
        self.press("s", "s")
        self.expect(r"(?s)mean\nk07 .*sort:count")
        self.press("S", "S", "S", "S")
        self.expect(r"(?s)mean\nk01 .*sort:name")
        self.press("?")
        self.expect("is left alone")
        self.press("q")
        self.expect_exit(0)

    def test_names_stay_text_in_any_locale(self):
        trace = traces.Trace().process(device="\x1b]2;taken\x07").command("\x1b[?1049l", MS, 2 * MS)
        self.follow(trace.command("größe", MS, MS).end())
        self.expect(r"(?s)\\x1b\]2;taken.*^\\x1b\[\?1049l .*^größe ")
        self.assertNotEqual(self.ask("pane_title"), "taken")
        self.press("q")
        self.expect_exit(0)
        self.again("LC_ALL=C")
        self.expect(r"^gr\?\?e ")

    def test_signals_restore_the_terminal(self):
        self.follow(traces.Trace().process().end())
        for number in signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGSEGV:
            os.kill(self.top_pid(), number)
            self.expect_exit(128 + number)
            self.again()

    def test_it_ends_with_its_terminal(self):
        self.follow(traces.Trace().process().end(), before="trap '' HUP;")
        status = Path(f"/proc/{self.top_pid()}/stat")
        self.tmux("new-window", "dash", ";", "kill-window", "-t", ":0")

        def is_gone():
            try:
                return ") Z" in status.read_text()
            except OSError:
                return True
        until(is_gone)

    def test_a_new_trace_under_the_name_is_followed(self):
        self.follow(traces.Trace().process().command("old", MS, MS).end())
        self.expect("^old ")
        self.gpustamp("run", "-o", "a.gpustamp", FAKE_WORK, "new", "3")
        self.assertNotIn("old ", self.expect("(?s)finished, 3 commands.*^new "))
