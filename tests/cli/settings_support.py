"""What the suites about settings share."""
import json

import cli_support


class TestCase(cli_support.TestCase):
    def settings(self, *options, env=None, status=0):
        return json.loads(self.gpustamp("settings", "--json", *options, env=env, status=status).stdout)["settings"]

    def given(self, *options, env=None, status=0):
        """The values that some source gave."""
        return {name: entry["value"] for name, entry in self.settings(*options, env=env, status=status).items()
                if entry["source"] != "default"}

    def config(self, name, text):
        """Write a settings file, and return the variable that names it."""
        (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
        self.write(name, text.encode() if isinstance(text, str) else text)
        return {"GPUSTAMP_CONFIG": name}

    def run_refused(self, message, *options, env=None):
        self.refused(message, "run", *options, "--", "touch", "started", env=env)
