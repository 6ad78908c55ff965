"""The .deb and the tarball, unpacked in a scratch folder. scripts/fresh-root installs them for real."""
import re
import shutil

import harness
import install_case
from install_case import paths_under

ICD = "share/gpustamp/vendors/gpustamp.icd"


class Packages(install_case.InstallCase):
    def pack(self, generator, pattern):
        self.output("cpack", "--config", harness.BUILD / "CPackConfig.cmake", "-G", generator, "-B", "packed")
        [package] = (self.scratch / "packed").glob(pattern)
        return package

    def check_contents(self, prefix):
        self.assert_names_no_build_folder(prefix)
        for file in "bin/gpustamp", "lib/libgpustamp.so", "lib/libgpustamp-trace.so.1":
            self.assertNotRegex(self.output("readelf", "--sections", prefix / file), r"\.debug_|\.symtab")
        self.assertIn("states no licence", (prefix / "share/doc/gpustamp/copyright").read_text())

    def test_the_tarball_works_anywhere_and_leaves_nothing(self):
        folder = self.scratch / "a földer"
        folder.mkdir()
        self.output("tar", "-xf", self.pack("TGZ", "gpustamp-*.tar.gz"), "-C", folder)
        [prefix] = folder.iterdir()
        self.check_contents(prefix)
        self.check_routes(prefix, {"LD_LIBRARY_PATH": prefix / "lib"})

        prefix = prefix.rename(folder / "moved again")
        self.output(prefix / "share/gpustamp/relocate")
        self.check_routes(prefix)
        self.output(prefix / "share/gpustamp/uninstall")
        self.assertEqual(paths_under(folder), [])

    def test_the_deb(self):
        if not shutil.which("dpkg-shlibdeps"):
            self.skipTest("dpkg-shlibdeps is not installed")
        package, root = self.pack("DEB", "gpustamp_*.deb"), self.scratch / "root"
        needs = re.sub(r" \(.*?\)", "", self.output("dpkg-deb", "--field", package, "Depends")).strip()
        self.assertEqual(needs, "libc6, libjansson4, libncursesw6, libtinfo6")
        self.assertEqual({line.split()[1] for line in self.output("dpkg-deb", "--contents", package).splitlines()},
                         {"root/root"})

        self.output("dpkg-deb", "--raw-extract", package, root)
        # Nothing in /etc, where an .icd file would bring the library into every OpenCL program.
        self.assertEqual(sorted(path.name for path in root.iterdir()), ["DEBIAN", "usr"])
        self.assertFalse((root / "usr/share/gpustamp/uninstall").exists())
        self.check_contents(root / "usr")
        self.assertEqual((root / "usr" / ICD).read_text(), "/usr/lib/libgpustamp.so\n")
        (root / "usr" / ICD).write_text(f"{root}/usr/lib/libgpustamp.so\n")
        self.check_routes(root / "usr")
