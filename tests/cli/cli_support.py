"""What the command line's suites share."""
import os
import resource
import signal
import subprocess

import harness

DATA = harness.BUILD / "tests/data"
FAKE_WORK = harness.program("fake-work")
OLD = b"the old file"


def work(name="kernel", count=10, *more):
    return [str(FAKE_WORK), name, str(count), *more]


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


class TestCase(harness.TestCase):
    def files(self):
        return sorted(os.listdir(self.scratch))

    def write(self, name, contents=OLD):
        (self.scratch / name).write_bytes(contents)
        return self.scratch / name

    def names(self, trace):
        return harness.Run(0, "", "", 0, records=harness.load_records(self.scratch / trace)).names()

    def record(self, trace, name="kernel", count=10):
        self.gpustamp("run", "-o", trace, *work(name, count))
        return self.scratch / trace

    def refused(self, message, *arguments, env=None):
        """The command exits 2 with one line of explanation, and changes no file."""
        def snapshot():
            return {path: path.is_file() and path.read_bytes() for path in self.scratch.iterdir()}
        before = snapshot()
        run = self.gpustamp(*arguments, env=env, status=2)
        self.assertRegex(run.stderr, f"^gpustamp: .*{message}.*\n\\Z")
        self.assertEqual(run.stdout, "")
        self.assertEqual(snapshot(), before)

    def start(self, command, **options):
        """Start a command in a process group of its own, which is killed when the test ends."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        # A killed launcher leaves its private folder behind.
        env = harness.clean_environment() | {"TMPDIR": str(self.temporary)}
        process = subprocess.Popen(command, cwd=self.scratch, env=env, text=True, start_new_session=True, **options)
        self.addCleanup(self._stop, process)
        return process

    def setUp(self):
        super().setUp()
        self.temporary, self.scratch = self.scratch / "tmp", self.scratch / "work"
        self.temporary.mkdir()
        self.scratch.mkdir()

    @staticmethod
    def _stop(process):
        with process:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)

    def finish(self, process):
        stdout, stderr = process.communicate(timeout=harness.TIMEOUT_S)
        return harness.Run(process.returncode, stdout or "", stderr, process.pid)
