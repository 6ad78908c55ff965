"""`cmake --install`, and the two ways to undo it."""
import harness
import install_case
from install_case import paths_under


class Install(install_case.InstallCase):
    def setUp(self):
        super().setUp()
        self.parent = self.scratch / "parent"
        self.parent.mkdir()
        self.prefix = self.parent / "a préfix"

    def install(self, prefix=None, *options, env=None):
        self.output("cmake", "--install", harness.BUILD, "--prefix", prefix or self.prefix, *options, env=env)

    def uninstall_target(self, **options):
        return self.run_program(["cmake", "--build", harness.BUILD, "--target", "uninstall"], **options)

    def test_every_route_then_the_target_leaves_nothing(self):
        self.install(None, "--strip")
        self.assert_names_no_build_folder(self.prefix)
        self.check_routes(self.prefix)
        self.uninstall_target()
        self.assertEqual(paths_under(self.parent), [])

        again = self.uninstall_target(status=None)
        self.assertNotEqual(again.returncode, 0)
        self.assertIn("No install from this build tree is left", again.stdout + again.stderr)

    def test_a_relative_prefix(self):
        self.install("parent/relative")
        self.uninstall_target()
        self.assertEqual(paths_under(self.parent), [])

    def test_vulkan_finds_the_users_own_prefix(self):
        self.install(self.parent / ".local")
        run = self.run_program([harness.sample("compute")], harness.Route.AS_GIVEN,
                               env={"HOME": self.parent, "XDG_DATA_HOME": None, "GPUSTAMP_ENABLE": "1"})
        self.assert_all_timed(run)

    def test_a_prefix_that_moved_after_two_installs(self):
        self.install("parent/./a préfix/")
        self.install()
        moved = self.prefix.rename(self.parent / "moved")
        self.output(moved / "share/gpustamp/relocate")
        self.assertEqual((moved / "share/gpustamp/vendors/gpustamp.icd").read_text(), f"{moved}/lib/libgpustamp.so\n")
        self.output(moved / "share/gpustamp/uninstall")
        self.assertEqual(paths_under(self.parent), [])

    def test_what_was_there_stays(self):
        self.install()
        shared = [path for path in paths_under(self.prefix) if (self.prefix / path).is_dir() and "gpustamp" not in path]
        self.uninstall_target()
        for folder in shared:
            (self.prefix / folder).mkdir(parents=True)
        (self.prefix / "bin/other").touch()
        before = paths_under(self.parent)
        self.install()
        self.uninstall_target()
        self.assertEqual(paths_under(self.parent), before)

    def test_what_the_user_added_stays(self):
        self.install()
        (self.prefix / "share/gpustamp/presets/mine.yaml").touch()
        self.uninstall_target()
        self.assertEqual(paths_under(self.prefix),
                         ["share", "share/gpustamp", "share/gpustamp/presets", "share/gpustamp/presets/mine.yaml"])

    def test_a_prefix_whose_share_is_a_link(self):
        elsewhere = self.parent / "elsewhere"
        elsewhere.mkdir()
        self.prefix.mkdir()
        (self.prefix / "share").symlink_to(elsewhere)
        before = paths_under(self.parent)
        self.install()
        self.uninstall_target()
        self.assertEqual(paths_under(self.parent), before)

    def test_staging_under_destdir(self):
        stage = self.scratch / "stage"
        staged = stage / self.prefix.relative_to("/")
        self.install(env={"DESTDIR": stage})
        self.assertEqual((staged / "share/gpustamp/vendors/gpustamp.icd").read_text(),
                         f"{self.prefix}/lib/libgpustamp.so\n")
        self.assertEqual(paths_under(self.parent), [])
        self.uninstall_target(env={"DESTDIR": stage})
        self.assertFalse(staged.exists())
