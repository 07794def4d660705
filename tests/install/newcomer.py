"""What these tests share: a shell in a folder of its own, and the commands that the docs give."""

import json
import os
import re
import subprocess
from pathlib import Path

from reporting import KERNELRACE, ROOT, Case

BUILD = Path(os.environ.get("BUILD", "build")).resolve()
KERNELRACE_MPI = os.environ.get("KERNELRACE_MPI")
PROGRAMS = [Path(path) for path in (KERNELRACE, KERNELRACE_MPI) if path]
VERSION = re.search(r"kernelrace VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))[1]


def readme_commands():
    """Each line of the README's sh blocks, and each after a prompt in its others."""
    text = (ROOT / "README.md").read_text(encoding="utf-8").replace("\\\n", "")
    lines = []
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
        lines += block.splitlines() if language == "sh" else re.findall(r"^\$ (.*)", block, re.M)
    return [re.sub(r"\s+#.*", "", line) for line in lines if line]


def shrunk(command):
    """The same command with a small n, or two where it sweeps."""
    return re.sub(r" n=\S+", lambda size: " n=48,64" if "," in size[0] else " n=48", command)


class Newcomer(Case):
    def setUp(self):
        super().setUp()
        self.environment = {
            **os.environ,
            "PATH": f"{Path(KERNELRACE).parent}:{os.environ['PATH']}",
            "OMP_NUM_THREADS": "1",  # more would spin beside the other tests
        }

    def shell(self, command):
        done = subprocess.run(
            ["bash", "-ec", command], cwd=self.folder, env=self.environment, capture_output=True, encoding="utf-8"
        )
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}{done.stderr}")
        return done

    def load(self, name):
        return json.loads((self.folder / name).read_bytes())

    def assert_timed(self, races):
        lanes = [lane for race in races for lane in race["lanes"]]
        self.assertTrue(lanes)
        for lane in lanes:
            self.assertEqual(lane["status"], "ok", lane)
            self.assertGreater(lane["seconds"], 0)
