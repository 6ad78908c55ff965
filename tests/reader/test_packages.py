"""Each way to build against the reader library, from a build tree and from an install that has moved."""
import re
import shlex
import shutil

import harness
import library
import sanitizers
import traces

CONSUMER = harness.BUILD / "tests/reader/consumer"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
PRINTED = "500 ns in process 7: frame > post > blur?, invocations 64\n900 ns in process 7: sum\n3 commands, 1500 ns\n"


class Case(harness.TestCase):
    def setUp(self):
        super().setUp()
        made = traces.Trace().process(pid=7).command("pass", 1000, 5000, kind="render_pass")
        made.command("blur\x1b", 1000, 500, labels=["frame", "post"], counters={"invocations": 64})
        self.trace = made.command("copy", 2000, 100).command("sum", 3000, 900).write(self.scratch / "a.gpustamp")

    def output(self, *command, env=None):
        run = harness.execute(command, env, self.scratch)
        self.assert_status(run, 0)
        return run.stdout


class Consumers:
    def setUp(self):
        super().setUp()
        if missing := [tool for tool in ("cc", "c++", "cmake", "pkg-config") if not shutil.which(tool)]:
            self.skipTest(f"not installed: {missing}")
        self.prefix = self.make_prefix()

    def test_pkg_config_in_c99_and_cpp(self):
        flags = shlex.split(self.output("pkg-config", "--cflags", "--libs", "gpustamp-trace >= 0.1",
                                        env={"PKG_CONFIG_LIBDIR": self.prefix / "lib/pkgconfig", "PKG_CONFIG_PATH": None}))
        self.assertEqual([flag[2:].startswith(str(self.prefix)) for flag in flags], [True, True, False])
        for compiler in (["cc", "-std=c99"], ["c++", "-std=c++11", "-xc++"]):
            self.output(*compiler, *STRICT, CONSUMER / "read_trace.c", *flags, "-o", "sample")
            self.assertEqual(self.output("./sample", self.trace, env={"LD_LIBRARY_PATH": self.prefix / "lib"}), PRINTED)

    def test_cmake(self):
        self.output("cmake", "-S", CONSUMER, "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.output("cmake", "--build", "build")
        self.assertEqual(self.output("build/read-trace", self.trace), PRINTED)
        self.assertIn(str(self.prefix / library.FILE), self.output("ldd", "build/read-trace"))
        self.output("build/marks")


@sanitizers.skip("a program must be linked with the runtime")
class BuildTree(Consumers, Case):
    def make_prefix(self):
        if not (harness.BUILD / "include").exists():
            self.skipTest("this copy of the build tree has no include folder")
        return harness.BUILD


@sanitizers.skip("a program must be linked with the runtime")
class Installed(Consumers, Case):
    def make_prefix(self):
        self.require_unmoved_build()
        self.output("cmake", "--install", harness.BUILD, "--prefix", self.scratch / "first")
        return (self.scratch / "first").rename(self.scratch / "moved")


class Binaries(Case):
    def test_the_sample(self):
        sample = harness.sample("read-trace")
        self.assertEqual(self.output(sample, self.trace), PRINTED)
        for path, message in [("missing", "No such file"), (sample, "not a gpustamp trace")]:
            run = harness.execute([sample, path], cwd=self.scratch)
            self.assertEqual((run.returncode, run.stdout), (2, ""))
            self.assertIn(message, run.stderr)

    @sanitizers.skip("the library needs the runtime")
    def test_soname_needs_and_exports(self):
        dynamic = self.output("readelf", "--dynamic", harness.BUILD / library.FILE)
        self.assertEqual(re.findall(r"\(SONAME\).*\[(.*)]", dynamic), ["libgpustamp-trace.so.1"])
        self.assertEqual([name for name in re.findall(r"\(NEEDED\).*\[(.*)]", dynamic)
                          if not re.match(r"(libc|libm|libpthread)\.so|ld-", name)], [])
        symbols = self.output("nm", "--dynamic", "--defined-only", harness.BUILD / library.FILE)
        self.assertEqual(set(re.findall(r" [^A] (\w+)", symbols)), {f"gpustamp_trace_{name}" for name in library.FUNCTIONS})

    def test_the_injected_library_does_not_carry_the_reader(self):
        symbols = self.output("nm", harness.LIBRARY)
        self.assertIn("gs_format_native", symbols)
        self.assertNotRegex(symbols, "gpustamp_trace_|gs_chunks_")
