"""The README's commands, in its order and its words. Only sizes, budgets and lanes are cut down."""

import re
import unittest

from newcomer import Newcomer, readme_commands, shrunk
from reporting import ROOT

# How a command starts, what is added to it, and what it must then print. The first that fits counts.
QUICK = " --budget 0.01 --api "
KINDS = [
    (r"run \w+ .*--libraries", " n=64" + QUICK + "openmp", r"OpenBLAS: it calls cblas_sgemm"),
    (r"run \S+\.cu", QUICK + "opengl,vulkan", r"OpenGL +Vulkan\n +n +ms +TFLOP/s +ms +TFLOP/s\n48 +\d"),
    (r"run \w+ n=", QUICK + "openmp", r"TFLOP/s\n48 +\d.*\n64 +\d"),
    (r"tune \w+$", " n=64" + QUICK + "opengl", r"Tuned:\n  OpenGL: .*\n +\d+ of \d+ tried"),
    (r"explain ", " n=256" + QUICK + "opengl,vulkan", r"Verdict:\n  Out of the box"),
    (r"split \w+$", " n=128" + QUICK + "opengl,openmp", r"OpenMP alone[ *]+all +\d"),
    (r"(--|$)", QUICK + "openmp", r"\nnbody n=\d+ +fps +\d[\s\S]*\nAdvice: "),
    (r"advise examples/", "", r"(?s)OpenCL and Vulkan cannot be told apart.*CUDA is out"),
    (r"advise ", "", r"These times are from the CPU alone"),
    (r"report .*-o \S+\.html", "", r"\A\Z"),
]

# The first runs these tests, and test_packages.py has the others.
ELSEWHERE = ("./dev test", "cmake --install ", "./dev package ")


class Readme(Newcomer):
    def follow(self, words):
        kind = next((kind for kind in KINDS if re.match(kind[0], words)), None)
        self.assertIsNotNone(kind, "KINDS has no row for this command")
        _, addition, wanted = kind
        named = re.search(r"--json (\S+)", words)
        if addition and not named:
            addition += " --json last.json"
        self.assertRegex(self.shell(f"kernelrace {shrunk(words)}{addition}").stdout, wanted)
        if addition and not words.startswith("split"):
            self.assert_timed(self.load(named[1] if named else "last.json")["races"])
        for page in re.findall(r"\S+\.html", words):
            self.assertRegex((self.folder / page).read_text(encoding="utf-8"), r"(?s)<table.*nbody.*</html>")

    def test_every_command_does_as_it_says(self):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        commands = readme_commands()
        self.assertEqual(commands[:2], ["./dev run", "./dev test"])
        for command in commands:
            if not command.startswith(ELSEWHERE):
                with self.subTest(command):
                    words = re.fullmatch(r"(?:\./dev run|kernelrace)\b *(.*)", command)
                    self.assertIsNotNone(words, "no test runs this command")
                    self.follow(words[1])


unittest.main()
