"""Every file in examples/, used as its head says. tests/cli holds the kernels to all the APIs."""

import json
import re
import shutil
import unittest

from newcomer import KERNELRACE_MPI, Newcomer, shrunk
from reporting import ROOT

EXAMPLES = ROOT / "examples"

# Starts the one rank of a job that has one node.
SRUN = '#!/bin/bash\nwhile [[ $1 == -* ]]; do shift; done\nexec "$@"\n'


def command_at_head(path):
    found = re.search(r"^(//|#)   (kernelrace .*(\n\1     .*)*)", path.read_text(encoding="utf-8"), re.M)
    return found and found[2].replace(f"\n{found[1]}", "")


class Examples(Newcomer):
    def setUp(self):
        super().setUp()
        shutil.copytree(EXAMPLES, self.folder, dirs_exist_ok=True)

    def race(self, command):
        small = shrunk(command) if " n=" in command else f"{command} n=256"
        self.shell(f"{small} --api opengl --budget 0.01 --json last.json")
        self.assert_timed(self.load("last.json")["races"])
        for saved in re.findall(r"--save \w+=(\S+)", command):
            self.assertRegex((self.folder / saved).read_bytes(), rb"^(\x89PNG|\x93NUMPY)")

    def test_each_kernel_and_job_races(self):
        jobs = [path.read_text(encoding="utf-8").splitlines() for path in EXAMPLES.glob("*.job")]
        others = {"cluster.sbatch", "solar-system.csv", "results"}
        for path in sorted(path for path in EXAMPLES.iterdir() if path.name not in others):
            with self.subTest(path.name):
                if command := command_at_head(path):
                    self.race(command)
                else:
                    self.assertTrue(any(path.name in job for job in jobs), "no command or job runs it")

    def test_the_solar_system_is_read_whole(self):
        self.shell("kernelrace verify nbody bodies=solar-system.csv --api openmp --save end.csv")
        self.assertEqual(len(re.findall(r"^[^#x].*\d$", (self.folder / "end.csv").read_text(), re.M)), 9)

    def test_each_results_file_gives_its_tables(self):
        paths = sorted((EXAMPLES / "results").iterdir())
        self.assertTrue(paths)
        for path in paths:
            tables = self.shell(f"kernelrace report results/{path.name}").stdout
            for race in json.loads(path.read_bytes())["races"]:
                self.assertIn(race["workload"], tables)

    @unittest.skipUnless(KERNELRACE_MPI, "kernelrace-mpi is not built")
    def test_the_slurm_script_surveys_and_scales(self):
        (self.folder / "srun").write_text(SRUN)
        (self.folder / "srun").chmod(0o755)
        del self.environment["KERNELRACE_MPI"]
        quick = "--api openmp --budget 0.01"
        self.shell(
            "PATH=$PWD:$PATH SLURM_JOB_ID=7 SLURM_JOB_NUM_NODES=1 SLURM_CPUS_ON_NODE=1 "
            f"SCALE_OPTIONS='{quick}' bash cluster.sbatch nbody n=64 {quick}"
        )
        self.assert_timed(self.load("kernelrace-7/survey.json")["races"])
        for name in "nbody", "cg":
            scalings = self.load(f"kernelrace-7/{name}.json")["scalings"]
            self.assertEqual({scaling["workload"] for scaling in scalings}, {name})
        self.assertEqual(len(list(self.folder.glob("kernelrace-7/*.html"))), 3)


unittest.main()
