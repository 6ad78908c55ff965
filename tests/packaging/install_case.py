"""What the suites that install this build tree share."""
import harness
import sanitizers


def paths_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


@sanitizers.skip("the binaries need its runtime and name their sources")
class InstallCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.require_unmoved_build()

    def output(self, *command, env=None):
        return self.run_program(command, env=env).stdout

    def check_routes(self, prefix, env=None):
        printed = self.output(harness.BUILD / "tests/packaging/check-routes", prefix, harness.BUILD / "bin", env=env)
        self.assertEqual(printed.count("ok: "), 9)

    def assert_names_no_build_folder(self, prefix):
        """Only debugging information may, so this is for stripped files."""
        cache = (harness.BUILD / "CMakeCache.txt").read_text()
        source = cache.split("\ngpustamp_SOURCE_DIR:STATIC=")[1].split("\n")[0]
        for path in prefix.rglob("*"):
            if path.is_file() and not path.is_relative_to(prefix / "share/doc"):
                for folder in harness.BUILD, source:
                    self.assertFalse(f"{folder}/".encode() in path.read_bytes(), f"{path} names {folder}")
