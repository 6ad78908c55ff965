"""Pipeline statistics on a real driver, above the validation layer."""
from vulkan.vulkan_case import VulkanCase

INVOCATIONS = "compute_shader_invocations"
STATISTICS = {"GPUSTAMP_COUNTERS": "statistics"}


def counters(run, kind):
    return [{name: value for name, value in record.get("counters", {}).items() if not name.startswith("shader.")}
            for record in run.commands(kind)]


def invocations(*groups):
    return [{INVOCATIONS: 16 * count} if count else {} for count in groups]


class Statistics(VulkanCase):
    PROGRAM = "counters-statistics"

    def setUp(self):
        super().setUp()
        self.require_statistics()

    def test_invocations_are_exact_on_every_submission(self):
        for features in ("none", "chain", "core"):
            with self.subTest(features):
                run = self.unnoticed("resubmitted", features, env=STATISTICS)
                self.assertEqual(counters(run, "dispatch"), [{INVOCATIONS: 2048}, {INVOCATIONS: 48}] * 3)

    def test_off_by_default(self):
        run = self.scenario("resubmitted")
        self.assertEqual(counters(run, "dispatch"), [{}] * 6)
        self.assertEqual([record for record in run.records if record["type"] == "counter"], [])

    def test_more_queries_than_a_range_holds(self):
        run = self.scenario("many", 400, env=STATISTICS)
        self.assertEqual(counters(run, "dispatch"), invocations(*(i % 7 + 1 for i in range(400))))

    def test_more_draws_than_a_range_of_words_holds(self):
        for mask, views in ((0, 1), (0b11, 2)):
            with self.subTest(views=views):
                run = self.scenario("many_draws", mask, program="vulkan-commands", env=STATISTICS)
                self.assertEqual({draw["vertex_shader_invocations"] for draw in counters(run, "draw")}, {3 * views})

    def test_draws_report_only_their_stages_and_sum_their_views(self):
        for mask, views in ((0, 1), (0b111, 3)):
            with self.subTest(views=views):
                run = self.unnoticed("draws", mask, env=STATISTICS)
                self.assertEqual(counters(run, "dispatch"), invocations(1, 3))
                draws = counters(run, "draw")
                self.assertEqual([draw["vertex_shader_invocations"] for draw in draws], [3 * views * n for n in (1, 2, 3, 4)])
                for draw in draws:
                    self.assertEqual(set(draw), {"input_assembly_vertices", "input_assembly_primitives",
                                                 "vertex_shader_invocations", "clipping_invocations",
                                                 "clipping_primitives", "fragment_shader_invocations"})
                    self.assertGreater(draw["fragment_shader_invocations"], 0)

    def test_only_the_chosen_are_collected_and_described(self):
        run = self.scenario("draws", 0, env={"GPUSTAMP_COUNTERS": "input_assembly_prim*,compute_invocations"})
        self.assertEqual(counters(run, "draw"), [{"input_assembly_primitives": n} for n in (1, 2, 3, 4)])
        self.assertEqual(counters(run, "dispatch"), [{}, {}])
        self.assertEqual([(record["name"], record["scope"]) for record in run.records if record["type"] == "counter"],
                         [("input_assembly_primitives", "command")])
        self.assertEqual(run.stderr.count("compute_invocations"), 1)

    def test_the_programs_own_queries_are_left_alone(self):
        run = self.unnoticed("own_queries", env=STATISTICS)
        self.assertEqual(run.stdout.split()[0], "32")
        self.assertEqual(counters(run, "dispatch"), invocations(1, 0, 0, 4))
        self.assertEqual(run.stderr.count("the program's own query"), 1)
