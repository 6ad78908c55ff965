"""Four ranks under Open MPI on this machine, each running the OpenCL sample."""
import collections
import json
import shutil

import harness
import sanitizers

# The isolated launcher needs no ssh and starts nothing on other hosts.
MPIRUN = ["mpirun.openmpi", "-n", "4", "--host", "localhost:4", "--oversubscribe", "--bind-to", "none",
          "--mca", "plm", "isolated"]
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1}
RANKS = ["0", "1", "2", "3"]


class Ranks(harness.TestCase):
    def setUp(self):
        super().setUp()
        if not shutil.which(MPIRUN[0]):
            self.skipTest("Open MPI is not installed")
        self.sample = harness.sample("opencl")
        self.per_rank = len(self.run_program([self.sample], harness.Route.LAUNCHER).commands())

    def launch(self, *command):
        # mpirun looks for OpenCL devices, and so loads the library.
        env = AS_ROOT | {"TMPDIR": self.scratch} | sanitizers.preload()
        self.assert_status(harness.execute(command, env, self.scratch), 0)

    def check(self, *paths):
        self.assertEqual(self.gpustamp("export", *paths, "-o", "all.jsonl").stderr, "")
        records = harness.load_records(self.scratch / "all.jsonl")
        self.assert_well_formed(records)
        processes = [record for record in records if record["type"] == "process"]
        self.assertEqual([process for process in processes if "shift_ns" in process], [])
        ranks = {process["pid"]: process["rank"] for process in processes}
        self.assertEqual(collections.Counter(ranks[record["pid"]] for record in records if record["type"] == "command"),
                         dict.fromkeys(RANKS, self.per_rank))
        run = self.gpustamp("report", "--json", *paths)
        report = json.loads(run.stdout)
        self.assertEqual((report["processes"], report["commands"], run.stderr), (4, 4 * self.per_rank, ""))
        self.assertEqual([(str(rank["rank"]), rank["processes"], rank["commands"]) for rank in report["ranks"]],
                         [(rank, 1, self.per_rank) for rank in RANKS])
        self.assertEqual(sum(rank["device_ns"] for rank in report["ranks"]), report["total_ns"])
        self.assertEqual(report["clocks"], 1)

    def test_a_launcher_for_each_rank(self):
        self.launch(*MPIRUN, harness.GPUSTAMP, "run", "-o", "rank-%r.gpustamp", "--", self.sample)
        self.check(*(f"rank-{rank}.gpustamp" for rank in RANKS))

    def test_one_launcher_around_mpirun(self):
        self.launch(harness.GPUSTAMP, "run", "-o", "job.gpustamp", "--", *MPIRUN, self.sample)
        self.check("job.gpustamp")
