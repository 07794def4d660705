"""A decimal-comma locale changes no number, even where a driver has made the process adopt it."""

import os
import re
import shutil
import subprocess
import unittest

from sandbox import BRIEFLY, HAS_MPI, ROOT, Case

NUMBERS_ALONE = """LC_NUMERIC
decimal_point "<U002C>"
thousands_sep "<U002E>"
grouping 3;3
END LC_NUMERIC
"""

KERNEL = """__global__ void scale(float *y, const float *x, float a)
{
    y[threadIdx.x] = a * x[threadIdx.x] * 0.25f + 1.5e-1f * SHIFT;
}
"""


class DecimalComma(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        if not shutil.which("localedef") and not os.environ.get("CI"):
            raise unittest.SkipTest("localedef is not installed")
        # Its exit code tells only that the other categories are missing. Each run proves that the locale works.
        (cls.top / "charmap").write_text(
            "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n"
        )
        words = ["localedef", "--force", "--charmap", cls.top / "charmap", cls.top / "comma"]
        subprocess.run(words, input=NUMBERS_ALONE, text=True, capture_output=True)

    def with_comma(self, line, drivers=False):
        marks = self.write("../marks", "")
        env = self.environment(drivers, LOCPATH=self.top, LC_NUMERIC="comma", MISHAP_LOCALE=marks)
        done = self.command(line, env=env)
        self.assertRegex(marks.read_text(), r"\A,,+\Z")
        return done

    def assert_same(self, line, *names):
        outputs = []
        for run in self.command, self.with_comma:
            done = run(line)
            outputs.append([done.stdout, done.stderr, *(self.read(name) for name in names)])
        self.assertEqual(*outputs)
        self.assertRegex("".join(outputs[0]), r"\d\.\d")

    def test_kernels_arguments_and_data_in_every_worker(self):
        self.write("k.cu", KERNEL)
        self.write("x.csv", "0.5\n1.25\n-2.75\n1e-1\n")
        self.write("y.csv", "0.6875\n1.15625\n-1.34375\n0.4375\n")
        line = "kernelrace verify k.cu a=2.5 x=@x.csv 'y=zero[4]' -D SHIFT=2.5f --global 4 --local 4"
        self.with_comma(f"{line} --expect y=y.csv --tolerance 0.00001 --save y=saved.csv --json r.json", drivers=True)
        self.assertIn("ok", self.statuses(self.results()["races"][0]))
        saved = [float(word) for word in re.findall(r"^-?\d.*", self.read("saved.csv"), re.MULTILINE)]
        self.assertEqual([round(value, 5) for value in saved], [0.6875, 1.15625, -1.34375, 0.4375])

    def test_ports(self):
        self.write("k.cu", KERNEL)
        for language in "opencl", "glsl":
            self.assert_same(f"kernelrace translate k.cu -D SHIFT=2.5f --to {language}")
        self.assert_same("kernelrace translate nbody --to cuda")

    def test_matrices_and_parameters(self):
        self.write("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2.5\n2 1 0.75\n2 2 1.5e0\n")
        self.write("b.csv", "1.5\n0.25\n")
        self.assert_same("kernelrace verify cg matrix=a.mtx rhs=b.csv --api openmp --save x.csv", "x.csv")
        self.assert_same("kernelrace verify nbody n=0.064k dt=0.005 --api openmp --save b.csv", "b.csv")

    def test_every_output_of_a_results_file(self):
        self.write("in.json", (ROOT / "examples/results/h200-explained.json").read_text())
        reports = ["r.html", "r.md", "r.csv", "r.tex"]
        self.assert_same("kernelrace report in.json" + "".join(f" -o {name}" for name in reports), *reports)
        self.assert_same("kernelrace report in.json")
        self.assert_same("kernelrace advise in.json --price H200=30000.5 --json a.json", "a.json")
        self.assert_same("kernelrace compare in.json in.json --threshold 2.5% --json c.json", "c.json")

    def test_timed_races_and_the_cache(self):
        lines = [f"planted tune planted {BRIEFLY} --t4 t4.json"] * 2 + [f"mpi scale nbody n=64 {BRIEFLY}"] * HAS_MPI
        for number, line in enumerate(lines):
            done = self.with_comma(f"{line} --json {number}.json")
            self.assertNotRegex(done.stdout, r"\d,(\d\d?|\d{4,})\b")
            self.assertEqual(self.results(f"{number}.json")["tool"]["budget_seconds"], 0.01)
        first, second = (self.results(f"{number}.json")["races"][0]["lanes"][0]["tuning"] for number in range(2))
        self.assertEqual({**first, "cached": True}, second)
        self.assertIsInstance(self.results("t4.json"), dict)


if __name__ == "__main__":
    unittest.main()
