"""What the suites of `gpustamp top` share: waiting, and a terminal in a private tmux server."""
import re
import shlex
import subprocess
import time

import harness

MS = 10**6
FAKE_WORK = harness.program("fake-work")
TOP = f"{shlex.quote(str(harness.GPUSTAMP))} top"


def until(condition, describe=lambda: ""):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting: {describe()}")
        time.sleep(0.02)
    return result


def row(text, name):
    """The cells of the last table row that starts with this name, without its bar."""
    line = re.findall(rf"^{re.escape(name)} .*", text, re.M)[-1]
    return re.split(r"  +", re.sub(r"\[[| ]+\]", "", line))[1:]


class TestCase(harness.TestCase):
    def tmux(self, *arguments):
        env = harness.clean_environment() | {"LC_ALL": "C.UTF-8", "TMPDIR": str(self.scratch), "PS1": "$ ",
                                             "HISTFILE": "/dev/null"}
        env.pop("TMUX", None)
        return subprocess.run(["tmux", "-S", self.scratch / "socket", "-f", "/dev/null", *map(str, arguments)], env=env,
                              cwd=self.scratch, check=True, stdout=subprocess.PIPE, encoding="utf-8",
                              errors="replace").stdout

    def open_terminal(self, columns=80, rows=24):
        """A shell with job control that, unlike bash, does not repair the terminal's modes."""
        self.tmux("start-server", ";", "set", "-g", "history-limit", 50000, ";", "set", "-g", "status", "off", ";",
                  "new-session", "-d", "-x", columns, "-y", rows, "dash", "-i")
        self.addCleanup(self.tmux, "kill-server")
        self.expect(r"^\$")
        self.modes = self.read_modes()

    def ask(self, variable):
        return self.tmux("display", "-p", f"#{{{variable}}}").strip()

    def read_modes(self):
        return subprocess.check_output(["stty", "-g", "-F", self.ask("pane_tty")])

    def enter(self, line):
        self.tmux("send-keys", "-l", line, ";", "send-keys", "Enter")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def history(self):
        return self.tmux("capture-pane", "-p", "-J", "-S", "-")

    def expect(self, pattern):
        """Waits for a screen that matches, and returns it."""
        return until(lambda: re.search(pattern, self.screen(), re.M), lambda: f"{pattern}\n{self.screen()}").string

    def expect_restored(self):
        def state():
            return self.ask("alternate_on"), self.ask("cursor_flag"), self.ask("keypad_cursor_flag"), self.read_modes()
        until(lambda: state() == ("0", "1", "0", self.modes), state)

    def expect_exit(self, status):
        self.expect_restored()
        self.enter("echo status=$?")
        self.expect(rf"status={status}$")

    def script(self, text):
        """A program that leaves top's pid in the file `top`, and can `await FILE`."""
        (self.scratch / "app").write_text(
            f'#!/bin/sh\necho $PPID > top\nawait() {{ until [ -e "$1" ]; do [ -e app ] || exit; sleep 0.02; done; }}\n{text}\n')
        (self.scratch / "app").chmod(0o755)

    def top_pid(self):
        path = self.scratch / "top"
        return int(until(lambda: path.exists() and path.read_text()))

    def touch(self, name):
        (self.scratch / name).touch()
