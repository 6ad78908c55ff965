import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import cli_support
import harness
import sanitizers

FAKE_DEVICE = harness.BUILD / "tests/layers/fake-device"
MANIFEST = "share/vulkan/{}_layer.d/VkLayer_gpustamp.json"
ICD_FILE = "share/gpustamp/vendors/gpustamp.icd"
WORKS = r"ok +{}: .*: one dispatch, right result, \d+ ns"
NOBODY = 65534


class DoctorCase(cli_support.TestCase):
    def setUp(self):
        super().setUp()
        self.root = self.scratch.parent.resolve()
        self.tree = self.install("prefix")
        self.empty = self.folder("empty")
        self.no_opencl = {"OCL_ICD_VENDORS": self.empty}
        self.no_vulkan = {"VK_DRIVER_FILES": self.empty, "VK_ICD_FILENAMES": self.empty}

    def folder(self, name, **files):
        (self.root / name).mkdir()
        for stem, contents in files.items():
            (self.root / name / f"{stem}.icd").write_text(contents)
        return self.root / name

    def install(self, name):
        tree = self.root / name
        shutil.copytree(harness.BUILD / "share", tree / "share")
        for file in ("bin/gpustamp", "lib/libgpustamp.so"):
            (tree / file).parent.mkdir()
            shutil.copy(harness.BUILD / file, tree / file)
        (tree / ICD_FILE).write_text(f"{tree}/lib/libgpustamp.so\n")
        return tree

    def vendors(self, **files):
        """The real drivers' files, and these."""
        folder = harness.drop_in_folder(os.environ.get("OCL_ICD_VENDORS"), self.root, self.tree)
        (folder / "gpustamp.icd").unlink()
        for stem, contents in files.items():
            (folder / f"{stem}.icd").write_text(contents)
        return {"OCL_ICD_VENDORS": folder}

    def doctor(self, status, *findings, env=None, options=()):
        """Each finding is a pattern for the start of a line, and may run on to its remedy."""
        run = harness.execute([self.tree / "bin/gpustamp", "doctor", *options],
                              {"TMPDIR": self.temporary} | (env or {}), self.scratch)
        return self.judge(run, status, findings)

    def judge(self, run, status, findings):
        self.assert_status(run, status)
        self.assertEqual(run.stderr, "")
        for finding in findings:
            self.assertRegex(run.stdout, f"(?m)^{finding}", "\n" + run.stdout)
        self.assertEqual(os.listdir(self.temporary), [])
        return run.stdout

    def doctor_as_user(self, status, *findings, env):
        """Root may open anything."""
        self.root.chmod(0o755)
        self.temporary.chmod(0o777)
        variables = harness.clean_environment() | {"TMPDIR": self.temporary} | env
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        run = subprocess.run([self.tree / "bin/gpustamp", "doctor"], cwd=self.scratch, env=variables, text=True,
                             capture_output=True, timeout=harness.TIMEOUT_S, **user)
        return self.judge(run, status, findings)

    def require_pocl(self):
        if not harness.is_default_driver("opencl"):
            self.skip_for_driver("opencl", "only PoCL takes build options from a variable")


class Healthy(DoctorCase):
    def test_both_apis_work_and_no_file_is_left(self):
        self.require_opencl_times()
        home = self.folder("home")
        env = {"HOME": home, "XDG_CACHE_HOME": None, "GPUSTAMP_PRINT_FILE": "printed", "PrintLWSSizes": "1",
               "GPUSTAMP_OUTPUT": "trace.jsonl", "VK_LAYER_PATH": None,
               "XDG_DATA_DIRS": ":".join([f"{self.tree}/share", *harness.data_folders()])}
        routes = ("GPUSTAMP_ENABLE", "VK_INSTANCE_LAYERS", "OCL_ICD_VENDORS", "OPENCL_LAYERS")
        text = self.doctor(0, WORKS.format("Vulkan"), WORKS.format("OpenCL"), r"Profiling works on \d+ devices",
                           *(f"ok .*: {route} works" for route in routes), env=env)
        self.assertNotIn("problem", text)
        self.assertEqual(self.files() + os.listdir(home), [])

    def test_the_vulkan_trial_is_valid(self):
        with harness.ValidationLog(self.root) as log:
            layers = harness.layer_environment([harness.installed_layer(harness.VALIDATION_LAYER)])
            self.doctor(0, WORKS.format("Vulkan"), env=self.no_opencl | layers | log.environment)
        self.assertTrue(log.active)
        self.assertEqual(log.messages, [])

    def test_no_loader_is_linked(self):
        loaded = harness.execute([harness.GPUSTAMP], {"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
        self.assertIn("libc.so", loaded)
        self.assertNotRegex(loaded, "libvulkan|libOpenCL")

    def test_bad_usage(self):
        self.refused("must be whole seconds", "doctor", "--time-limit", "0")


class Installation(DoctorCase):
    def test_a_missing_or_unloadable_library(self):
        library = self.tree / "lib/libgpustamp.so"
        library.write_bytes(b"torn")
        self.doctor(1, "problem +libgpustamp.so does not load: .*too short\n +fix: reinstall",
                    "note +Vulkan: .*not tried", env=self.no_opencl)
        library.unlink()
        self.doctor(1, "problem +libgpustamp.so does not load: .*No such file", env=self.no_opencl)

    def test_missing_and_broken_manifests(self):
        (self.tree / MANIFEST.format("explicit")).unlink()
        self.doctor(0, "warning +cannot read .*explicit_layer.d", env=self.no_opencl)
        (self.tree / MANIFEST.format("implicit")).write_text("{")
        self.doctor(1, "problem +Vulkan: ", " +fix: reinstall the manifests",
                    env=self.no_opencl)
        (self.tree / MANIFEST.format("implicit")).unlink()
        self.doctor(1, "problem +cannot read .*implicit_layer.d", env=self.no_opencl)

    def test_manifests_off_the_search_path(self):
        self.doctor(0, "note +Vulkan: GPUSTAMP_ENABLE does not work", "note +Vulkan: VK_INSTANCE_LAYERS does not work",
                    f' +fix: export XDG_DATA_DIRS="{self.tree}/share:', env=self.no_opencl)

    def test_a_moved_tree(self):
        self.require_opencl_times()
        self.tree = self.tree.rename(self.root / "moved")
        self.doctor(0, WORKS.format("OpenCL"), f"warning .*gpustamp.icd is stale.*\n +fix: .* {self.tree}/lib/libgpu",
                    env=self.no_vulkan)
        self.tree = self.tree.rename(self.root / "a:b")
        self.doctor(1, "problem .*holds a colon", env=self.no_vulkan)

    def test_another_copy_shadows_this_one(self):
        other = self.install("other")
        env = {"XDG_DATA_HOME": other / "share", "PATH": other / "bin"}
        self.doctor(0, f"warning +PATH leads to another gpustamp, {other}/bin",
                    f"warning +Vulkan: GPUSTAMP_ENABLE loads another gpustamp, {other}/lib", env=self.no_opencl | env)

    def test_another_copy_as_a_drop_in(self):
        self.require_opencl_times()
        other = self.install("other")
        self.doctor(0, f"warning +OpenCL: `gpustamp run` loads another gpustamp, {other}/lib",
                    env=self.no_vulkan | self.vendors(gpustamp=f"{other}/lib/libgpustamp.so\n"))


class Surroundings(DoctorCase):
    def test_switched_off(self):
        self.doctor(1, "problem +GPUSTAMP_DISABLE .*\n +fix: unset", WORKS.format("Vulkan"),
                    env=self.no_opencl | {"GPUSTAMP_DISABLE": "1"})

    def test_layers_switched_off(self):
        self.doctor(1, "problem +Vulkan: .*not recorded", " +fix: unset VK_LOADER_LAYERS_DISABLE",
                    env=self.no_opencl | {"VK_LOADER_LAYERS_DISABLE": "~implicit~"})
        self.doctor(0, "note +VK_LOADER_LAYERS_DISABLE", env=self.no_opencl | {"VK_LOADER_LAYERS_DISABLE": "*other*"})

    def test_bad_settings(self):
        config = self.write("config.yaml", b"summary: 1\ngranularity: sumbit\n")
        self.doctor(1, "problem .*config.yaml.*2.*sumbit", "problem +GPUSTAMP_ISOLAT.*GPUSTAMP_ISOLATE",
                    env=self.no_opencl | {"GPUSTAMP_CONFIG": config, "GPUSTAMP_ISOLAT": "1"})

    def test_settings_that_leave_work_out(self):
        self.write("vk_layer_settings.txt", b"gpustamp_profiler.kinds = draw\n")
        self.doctor(0, r"warning .*leave work out: include=\\x1bc \(from GPUSTAMP_INCLUDE\), kinds=draw \(from .*txt",
                    WORKS.format("Vulkan"), env=self.no_opencl | {"GPUSTAMP_INCLUDE": "\x1bc"})

    def test_an_unwritable_folder(self):
        self.scratch.chmod(0o555)
        self.doctor_as_user(1, "problem +cannot write traces in .*Permission denied\n +fix: ", env=self.no_opencl)

    def test_no_temporary_folder(self):
        self.doctor(1, "problem +cannot make a folder.*\n +fix: set TMPDIR", env={"TMPDIR": self.root / "none"})

    def test_a_render_node_without_permission(self):
        nodes = self.folder("dri")
        for name, mode in (("renderD128", 0o666), ("renderD129", 0)):
            (nodes / name).touch()
            (nodes / name).chmod(mode)
        self.scratch.chmod(0o777)
        env = {**sanitizers.preload(shutil.copy(harness.program("libfake-render-nodes.so"), self.root), foreign=False),
               "FAKE_RENDER_NODES": f"{nodes}/renderD*"}
        text = self.doctor_as_user(None, "warning +cannot use .*renderD129: Permission.*\n +fix: .*(group|adduser)",
                                   env=self.no_opencl | env)
        self.assertNotIn("renderD128", text)

    def test_elevated_privileges(self):
        os.chown(self.tree / "bin/gpustamp", -1, other_group(self))
        (self.tree / "bin/gpustamp").chmod(0o2755)
        self.assertNotIn("Vulkan", self.doctor(1, "problem .*elevated privileges.*\n +fix: "))


def other_group(case):
    """One that a set-gid file in the scratch folder can have."""
    groups = {NOBODY} if os.geteuid() == 0 else set(os.getgroups()) - {os.getgid()}
    barred = "NoNewPrivs:\t1" in Path("/proc/self/status").read_text() or os.statvfs(case.scratch).f_flag & os.ST_NOSUID
    if barred or not groups:
        case.skipTest("this user cannot run a set-gid file here")
    return groups.pop()


class LoadersAndDrivers(DoctorCase):
    def test_no_loader(self):
        libraries = self.folder("libraries")
        (libraries / "libOpenCL.so.1").touch()
        self.doctor(0, "note +OpenCL: no loader.*\n +fix: .*ocl-icd-libopencl1", env={"LD_LIBRARY_PATH": libraries})
        (libraries / "libvulkan.so.1").touch()
        self.doctor(1, "note +Vulkan: no loader.*\n +fix: .*libvulkan1", "problem +no device can be profiled",
                    env={"LD_LIBRARY_PATH": libraries})

    def test_no_driver(self):
        self.require_opencl_times()
        self.doctor(0, "note +Vulkan: no driver.*\n +VK_DRIVER_FILES=", " +fix: .*mesa-vulkan-drivers",
                    env=self.no_vulkan)
        self.doctor(1, "note +OpenCL: no driver", " +fix: .*pocl-opencl-icd", "1 problem to mend",
                    env=self.no_vulkan | self.no_opencl)

    def test_vendor_files_that_name_no_driver(self):
        self.require_opencl_times()
        text = self.doctor(0, r"warning .*gone.icd names a library that does not load: libgone\\x1b.so.*\n +fix: ",
                           "warning .*blank.icd: it names no library",
                           env=self.no_vulkan | self.vendors(gone="libgone\x1b.so\n", blank=""))
        self.assertNotIn("\x1b", text)
        only = self.folder("only", gone="libgone.so\n")
        for place in (only, only / "gone.icd", "libgone.so"):
            self.doctor(1, "problem +OpenCL: .* does not load: libgone.so", env={"OCL_ICD_VENDORS": place})

    def test_a_vulkan_manifest_that_names_no_driver(self):
        manifest = self.write("gone.json", json.dumps(
            {"file_format_version": "1.0.0", "ICD": {"library_path": "libgone.so", "api_version": "1.3.0"}}).encode())
        self.doctor(1, "problem +Vulkan: the loader says: .*libgone.so",
                    env=self.no_opencl | {"VK_DRIVER_FILES": manifest, "VK_ICD_FILENAMES": manifest})

    def test_a_loader_without_layers(self):
        self.require_opencl_times()
        real = re.search(r"OpenCL: loader (.*)", self.doctor(1, env=self.no_vulkan | self.no_opencl))[1]
        copy = self.folder("libraries") / "libOpenCL.so.1"
        copy.write_bytes(Path(real).read_bytes().replace(b"OPENCL_LAYERS", b"NO_SUCH_THING"))
        env = self.no_vulkan | self.vendors() | {"LD_LIBRARY_PATH": f"{copy.parent}:{Path(real).parent}"}
        self.doctor(0, WORKS.format("OpenCL"), "note +OpenCL: OPENCL_LAYERS does not work.*\n +fix: .*2.3.0", env=env)


class Devices(DoctorCase):
    def faked(self, finding, **settings):
        env = {f"FAKE_DEVICE_{name.upper()}": value for name, value in settings.items()}
        self.doctor(1, finding, env=self.no_opencl | harness.layer_environment([FAKE_DEVICE]) | env)

    def test_no_timestamps(self):
        self.faked("problem +Vulkan: .*without a time: the queue family has no timestamps", families="untimed")

    def test_placeholder_timestamps(self):
        self.faked("problem +Vulkan: .*without a time: .*placeholders", clock=1, zero_stamp="all")

    def test_a_crash_costs_only_its_device(self):
        self.require_opencl_times()
        # The fake driver has no compiler, and an empty slot for it.
        self.doctor(1, r"problem +OpenCL: fake.*: crashed in clCreateProgramWithSource \(Segm.*\n +fix: it fails",
                    WORKS.format("OpenCL"), "1 problem to mend",
                    env=sanitizers.CRASHES | self.no_vulkan | self.vendors(fake=f"{harness.program('libfake-opencl.so')}\n"))
        self.assertEqual(self.files(), [])

    def test_a_wrong_result(self):
        self.require_pocl()
        self.doctor(1, "problem +OpenCL: .*wrong result",
                    env=self.no_vulkan | {"POCL_EXTRA_BUILD_FLAGS": "-Dget_global_id=get_global_offset"})

    def hanging(self):
        return {"OCL_ICD_VENDORS": self.folder("hanging", hanging=f"{harness.program('libhanging-driver.so')}\n")}

    def test_a_hang_is_cut_short(self):
        self.doctor(1, "problem +OpenCL: .*hanging.icd .*: hung while loading for 2 s",
                    "problem +OpenCL: .*hung in clGet", env=self.no_vulkan | self.hanging(),
                    options=["--time-limit", "2"])

    def test_an_interrupt_leaves_nothing(self):
        log = self.root / "pid"
        env = self.no_vulkan | self.hanging() | {"HANGING_DRIVER_LOG": log}
        process = self.start(["env", *(f"{key}={value}" for key, value in env.items()), harness.GPUSTAMP, "doctor"])
        while process.poll() is None and not (log.exists() and log.read_text()):
            time.sleep(0.01)
        self.assertEqual(len(os.listdir(self.temporary)), 1)
        process.terminate()
        self.assertEqual(self.finish(process).returncode, -signal.SIGTERM)
        self.assertEqual(os.listdir(self.temporary), [])
        self.assertFalse(Path("/proc", log.read_text().strip()).exists())
