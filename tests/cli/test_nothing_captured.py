import os
import random
import shutil
import struct

import cli_support
import harness

DIRECT, INDIRECT = "libplaceholder-for-a-direct-one.so", "libplaceholder-for-an-indirect-one.so"
DOCTOR = "`gpustamp doctor`"


class NothingCaptured(cli_support.TestCase):
    def reasons(self, *arguments, env=None, status=0):
        """What follows the line that says that nothing was captured."""
        stderr = self.gpustamp("run", *arguments, env=env, status=status).stderr
        self.assertIn("gpustamp: nothing was captured", stderr)
        return stderr.split("nothing was captured")[1].split("\n", 1)[1]

    def executable(self, name, contents):
        self.write(name, contents).chmod(0o755)
        return f"./{name}"

    def linking(self, direct="libplain.so", indirect="libplainer.so"):
        """A real program with dependencies of these names."""
        for old, new in (("doctor-links", "app"), (DIRECT, direct), (INDIRECT, indirect)):
            contents = harness.program(old).read_bytes()
            for placeholder, name in ((DIRECT, direct), (INDIRECT, indirect)):
                contents = contents.replace(placeholder.encode(), name.encode().ljust(len(placeholder), b"\0"))
            self.executable(new, contents)
        return "./app"

    def becoming(self, contents):
        """A program that leaves these bytes in its own place, so that they need not run."""
        self.executable("next", contents)
        return self.executable("app", b"#!/bin/sh\nexec mv next app\n")

    def test_no_evidence_points_to_the_doctor(self):
        self.assertRegex(self.reasons(self.linking()), f"^gpustamp: if it does use .*{DOCTOR}.*\n\\Z")

    def test_switched_off(self):
        run = self.gpustamp("run", harness.sample("opencl"), env={"GPUSTAMP_DISABLE": "1"})
        self.assertEqual(run.stderr, "gpustamp: nothing was captured: GPUSTAMP_DISABLE is set; unset it\n")

    def test_settings_that_leave_work_out(self):
        for sample in ("compute", "opencl"):
            for name, value in (("include", "none"), ("exclude", "*"), ("kinds", "trace_rays"), ("frames", "9999"),
                                ("submits", "99999"), ("seconds", "9000-9001"), ("control-file", "/no/file")):
                with self.subTest(sample=sample, setting=name):
                    self.assertIn(f"widen or drop them: {name.replace('-', '_')}={value} (from --{name})",
                                  self.reasons(f"--{name}", value, harness.sample(sample)))

    def test_a_program_that_fails_or_is_killed(self):
        self.assertIn("sh failed with status 3", self.reasons("sh", "-c", "exit 3", status=3))
        self.assertIn("ended by a signal (Killed)", self.reasons("sh", "-c", "kill -9 $$", status=-9))

    def test_other_apis(self):
        for library, advice in (("libsycl.so.8", "ONEAPI_DEVICE_SELECTOR='opencl:*'"),
                                ("libze_loader.so.1", "Level Zero"),
                                ("libcudart.so.12", "CUDA is not"), ("libamdhip64.so.6", "HIP is not"),
                                ("libGL.so.1", "zink"), ("libOpenCL.so.1", DOCTOR)):
            with self.subTest(library):
                direct = self.reasons(self.linking(direct=library))
                self.assertIn(f"./app links {library}: ", direct)
                self.assertIn(advice, direct)
                self.assertEqual(direct.count("\n"), 1)
                self.assertIn(f"links {library} through libplain.so: ", self.reasons(self.linking(indirect=library)))

    def test_advice_that_was_taken_is_not_repeated(self):
        program = self.linking("libOpenCL.so.1", "libsycl.so.8")
        self.assertIn("SYCL", self.reasons(program))
        self.assertIn("links libOpenCL.so.1: ", self.reasons(program, env={"ONEAPI_DEVICE_SELECTOR": "opencl:gpu"}))

    def test_a_dependency_from_the_system(self):
        self.assertRegex(self.reasons("ffmpeg", "-version"), r"ffmpeg links lib\S+ through libav")

    def test_a_library_that_is_opened_at_run_time(self):
        self.assertRegex(self.reasons("glmark2", "--help"), r"glmark2 may load libGL\.so.*zink")

    def test_names_stay_text(self):
        self.assertIn(r"through lib\x1bc.so", self.reasons(self.linking("lib\x1bc.so", "libcuda.so.1")))

    def test_launchers_that_drop_the_environment(self):
        for name, advice in (("docker", "container"), ("flatpak", "sandbox"), ("sudo", "after it"), ("ssh", "there")):
            self.executable(name, b"#!/bin/sh\n")
            self.assertRegex(self.reasons(name, "app", env={"PATH": self.scratch}), f"^gpustamp: {name} .*{advice}")
        self.assertIn("env -i drops", self.reasons("env", "-i", shutil.which("true")))

    def test_a_static_program(self):
        self.assertIn("linked statically", self.reasons("/sbin/ldconfig", "--version"))

    def test_a_32_bit_program(self):
        self.assertIn("is a 32-bit program", self.reasons(self.becoming(b"\x7fELF\1\1\1".ljust(52, b"\0"))))

    def test_a_set_uid_program(self):
        if os.geteuid() != 0:
            self.skipTest("only root can give a file away")
        program = self.linking()
        os.chown(self.scratch / program, 65534, -1)
        (self.scratch / program).chmod(0o4755)
        self.assertIn("is set-uid", self.reasons(program, status=None))

    def test_malformed_files_are_harmless(self):
        whole = (self.scratch / self.linking()).read_bytes()
        table, count = struct.unpack_from("<Q16xH", whole, 32)
        segments = [struct.unpack_from("<I4xQ16xQ", whole, table + 56 * i) for i in range(count)]
        start, size = next(segment[1:] for segment in segments if segment[0] == 2)
        words = [*range(16, table + 56 * count, 8), *range(start, start + size, 8)]
        chance = random.Random(1)
        for round_number in range(200):
            damaged = bytearray(whole)
            for at in chance.sample(words, 6):
                value = chance.choice([0, 1, 5, len(whole) - 1, 2**63, 2**64 - 8, chance.randrange(len(whole))])
                struct.pack_into("<Q", damaged, at, value)
            cut = len(whole) if round_number % 4 else chance.randrange(start + size)
            self.assertTrue(self.reasons(self.becoming(damaged[:cut])), round_number)
        self.assertIn(DOCTOR, self.reasons(self.executable("app", b"#!/bin/sh\nrm app; mkfifo app\n")))
