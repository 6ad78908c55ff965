import re

import cli_support


class Usage(cli_support.TestCase):
    def test_every_command_has_help_with_examples(self):
        overview = self.gpustamp("--help").stdout
        commands = re.findall(r"^  (\w+)  ", overview, re.M)
        self.assertLessEqual({"run", "report", "export"}, set(commands))
        for command in commands:
            self.assertRegex(overview, rf"\n  gpustamp {command}\s")
            self.assertRegex(self.gpustamp(command, "--help").stdout,
                             f"(?s)^usage: gpustamp {command}\\s.*examples:\n  gpustamp {command}\\s")

    def test_version(self):
        self.assertRegex(self.gpustamp("--version").stdout, r"^gpustamp \d+\.\d+\.\d+\n$")

    def test_bad_usage(self):
        self.refused("a command is needed")
        self.refused(r'no command "\\x1bgo"', "\x1bgo")
        self.refused("needs a program", "run", "--")
        self.refused("needs a trace", "report")
        self.refused("needs -o FILE", "export", "a.gpustamp")
        self.refused("-o needs a value", "export", "a.gpustamp", "-o")
        self.refused("no option --xml", "report", "a.gpustamp", "--xml")
        self.refused("no option -x", "report", "-xy", "a.gpustamp")
