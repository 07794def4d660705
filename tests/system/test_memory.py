"""The host runs out of memory during a check."""

import unittest

from sandbox import Case

# Each is small, but its check takes this much at once.
SCARCE_BYTES = 100_000
PROBLEMS = ["ising n=512 sweeps=1", "evolution population=1024 generations=1", "mandelbrot n=256", "nbody n=4096", "gemm m=8 n=8 k=16384"]


class Checks(Case):
    def test_the_lane_is_not_blamed_and_the_next_is_checked(self):
        for problem in PROBLEMS:
            with self.subTest(problem):
                self.mark.unlink(missing_ok=True)
                line = f"kernelrace run {problem} --api openmp,openmp --budget 0.01 --json r.json"
                self.command(line, 1, env=self.environment(MISHAP_MEMORY=SCARCE_BYTES))
                first, second = self.results()["races"][0]["lanes"]
                self.assertEqual((first["status"], first["checked"], first["samples"]), ("error", "none", []))
                self.assertIn("through no fault of its own: the host has too little memory", first["reason"])
                self.assertEqual((second["status"], second["checked"]), ("ok", "reference"))

    def test_a_split_blames_no_lane(self):
        line = "kernelrace split mandelbrot n=1024 max_iterations=4 --api openmp,openmp --budget 0.01 --json r.json"
        self.command(line, 1, env=self.environment(MISHAP_MEMORY=10 * SCARCE_BYTES))
        lanes = self.results()["splits"][0]["race"]["lanes"]
        self.assertEqual(sorted(lane["status"] for lane in lanes), ["error", "ok"])


if __name__ == "__main__":
    unittest.main()
