"""What libgpustamp.so brings into a program. tests/reader/test_packages.py holds the reader library likewise."""
import re

import harness
import sanitizers

EXPORTS = {"vkNegotiateLoaderLayerInterfaceVersion", "gpustamp_list_instance_extensions",
           "clGetExtensionFunctionAddress", "clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties"}
# The dynamic linker, and the C library, which before glibc 2.34 came in parts.
SYSTEM = re.compile(r"ld(64)?[-.]|lib(c|dl|pthread|rt)\.so\.")


@sanitizers.skip("the library has its runtime's symbols and needs")
class Library(harness.TestCase):
    def inspect(self, *command):
        return self.run_program([*command, harness.LIBRARY], env={"LC_ALL": "C"}).stdout

    def test_exports_only_the_loaders_entry_points(self):
        symbols = self.inspect("nm", "--dynamic", "--defined-only")
        self.assertEqual({line.split()[-1] for line in symbols.splitlines()}, EXPORTS)

    def test_needs_only_the_c_library(self):
        needs = re.findall(r"\(NEEDED\).*\[(.*)]", self.inspect("readelf", "--dynamic"))
        self.assertIn("libc.so.6", needs)
        self.assertEqual([name for name in needs if not SYSTEM.match(name)], [])

    def test_takes_no_symbol_from_the_program(self):
        symbols = re.findall(r" U (.*)", self.inspect("nm", "--dynamic", "--undefined-only"))
        self.assertTrue(symbols)
        self.assertEqual([name for name in symbols if "@GLIBC_" not in name], [])

    def test_stays_loaded_binds_to_itself_and_has_no_search_path(self):
        dynamic = self.inspect("readelf", "--dynamic")
        self.assertIn("NODELETE", dynamic)
        self.assertIn("SYMBOLIC", dynamic)
        self.assertNotRegex(dynamic, "RPATH|RUNPATH|TEXTREL")
