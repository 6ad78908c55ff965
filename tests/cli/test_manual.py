"""What derives from the tables: help, the man page, completion and the reference."""
import re
import shlex

import cli_support
import harness
import settings_support

MAN_PAGE = harness.BUILD / "share/man/man1/gpustamp.1"
COMPLETION = harness.BUILD / "share/bash-completion/completions/gpustamp"


class Manual(settings_support.TestCase):
    def options(self):
        return ["--" + name.replace("_", "-") for name in self.settings()]

    def test_help_lists_every_setting(self):
        for command in "run", "settings":
            self.assertLessEqual(set(self.options()), set(re.findall(r"--[a-z-]+", self.gpustamp("help", command).stdout)))

    def test_the_reference_is_current(self):
        parts = re.split(r"<!-- .*? -->\n", (cli_support.DATA / "settings.md").read_text())
        self.assertEqual(parts[1].strip(), self.gpustamp("--generate", "markdown").stdout.strip(),
                         "put the output of `gpustamp --generate markdown` in docs/settings.md")

    def test_the_man_page_renders_without_warnings(self):
        run = harness.execute(["man", "--warnings=w", "-l", MAN_PAGE], {"MANWIDTH": "80", "LC_ALL": "C.UTF-8"})
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        examples = re.findall(r"^  (gpustamp .*)", self.gpustamp("--help").stdout, re.M)
        for text in [*self.options(), *examples, "PrintLWSSizes", "GPUSTAMP_CONFIG", "rank-*.gpustamp | jq .imbalance"]:
            self.assertIn(text, run.stdout)

    def complete(self, line):
        words = shlex.split(line.replace("=", " = ")) + [""] * line.endswith(" ")
        script = ('source "$1"; shift; COMP_WORDS=(gpustamp "$@") COMP_CWORD=$#; '
                  'read -r _ _ function _ < <(complete -p gpustamp); $function; printf "%s\\n" "${COMPREPLY[@]}"')
        run = harness.execute(["bash", "-c", script, "bash", COMPLETION, *words], cwd=self.scratch)
        self.assertEqual(run.stderr, "")
        return sorted(set(filter(None, run.stdout.splitlines())))

    def test_completion(self):
        self.write("a trace.gpustamp")
        for line, expected in [
                ("r", ["report", "run"]), ("help set", ["settings"]), ("run --gr", ["--granularity"]),
                ("run --", sorted([*self.options(), "--help", "--repeat", "--replay"])), ("report --j", ["--json"]),
                ("run --granularity ", ["command", "pass", "submit"]), ("run --granularity=s", ["submit"]),
                ("settings --kinds copy,d", ["copy,dispatch", "copy,draw"]), ("run --isolate=", ["0", "1"]),
                ("run --frames ", []), ("run -o a", ["a trace.gpustamp"]), ("export x -o a", ["a trace.gpustamp"]),
                ("report --json a", ["a trace.gpustamp"]), ("run --isolate --ar", ["--args"]),
                ("run --isolate printen", ["printenv"]), ("run --args 1 --frames=3 -- printen", ["printenv"]),
                ("run --isolate ./app --gr", []), ("run -- ./app a", ["a trace.gpustamp"])]:
            with self.subTest(line):
                self.assertEqual(self.complete(line), expected)
