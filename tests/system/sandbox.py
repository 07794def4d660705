"""Runs the programs as a user who is not root, in folders of their own, and sees that nothing is left."""

import ctypes
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOBODY = 65534
PATIENCE_SECONDS = 240
PR_SET_CHILD_SUBREAPER = 36

# The least that a run gets: the libraries that it was built with, and the CPU's drivers.
BARE = {"CUDA_VISIBLE_DEVICES": "", "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")}

ONLY_OPENMP = {
    "OCL_ICD_VENDORS": "/dev/null",
    "__EGL_VENDOR_LIBRARY_FILENAMES": "",
    "VK_ICD_FILENAMES": "none",
    "VK_DRIVER_FILES": "none",
}

# One rank, with no launcher and no network.
ONE_RANK = {
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self",
    "HWLOC_COMPONENTS": "-opencl,-gl",
}

BRIEFLY = "--api openmp --budget 0.01"
RACE = f"planted run planted {BRIEFLY}"
REQUIRES_LANES = "KERNELRACE_REQUIRE_LANES" in os.environ
HAS_MPI = "KERNELRACE_MPI" in os.environ


def can_become_nobody():
    try:
        return subprocess.run(["true"], user=NOBODY, group=NOBODY, extra_groups=[]).returncode == 0
    except OSError:
        return False


USER = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 and can_become_nobody() else {}
needs_permissions = unittest.skipIf(os.geteuid() == 0 and not USER, "root may write anything, and there is no other user")


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)


def has_no_children():
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # what a program leaves behind becomes ours
        os.umask(0o022)
        cls.top = Path(tempfile.mkdtemp(dir="/tmp" if USER else None)).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.top)
        cls.top.chmod(0o755)
        for name, variable in ("kernelrace", "KERNELRACE"), ("planted", "PLANTED"), ("mpi", "KERNELRACE_MPI"), ("mishaps.so", "MISHAPS"):
            if variable in os.environ:
                shutil.copy(os.environ[variable], cls.top / name)  # the build may be out of that user's reach
                (cls.top / name).chmod(0o755)

    def setUp(self):
        self.home = Path(tempfile.mkdtemp(dir=self.top))
        self.give(self.home)
        self.work, self.cache, self.temporary = (self.folder(self.home / name) for name in ("work", "cache", "temporary"))
        self.mark, self.go = self.home / "mark", self.home / "go"

    def give(self, path):
        if USER:
            os.chown(path, NOBODY, NOBODY)
        return path

    def folder(self, path, mode=0o755):
        path.mkdir(mode)
        self.addCleanup(path.chmod, 0o755)
        return self.give(path)

    def write(self, name, text):
        (self.work / name).write_text(text)
        return self.give(self.work / name)

    def read(self, name):
        return (self.work / name).read_text()

    def results(self, name="r.json"):
        return json.loads(self.read(name))

    def files(self):
        return sorted(str(path.relative_to(self.work)) for path in self.work.rglob("*"))

    def environment(self, drivers=False, **changes):
        """A change to None removes the variable."""
        usual = {
            "PATH": os.defpath,
            "XDG_CACHE_HOME": self.cache,
            "TMPDIR": self.temporary,
            "LD_PRELOAD": self.top / "mishaps.so",
            "OMP_NUM_THREADS": 1,
            "MISHAP_MARK": self.mark,
            "MISHAP_GO": self.go,
            **BARE,
            **ONE_RANK,
            **({} if drivers else ONLY_OPENMP),
        }
        return {name: str(value) for name, value in {**usual, **changes}.items() if value is not None}

    def start(self, line, before="", env=None, **streams):
        """The line goes to sh, which runs `before` and then replaces itself with the program."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        program = subprocess.Popen(
            ["/bin/sh", "-c", f"{before}\nexec {self.top}/{line}"],
            cwd=self.work, env=self.environment() if env is None else env, encoding="utf-8", **streams, **USER,
        )
        self.addCleanup(program.kill)
        return program

    def finish(self, program, code=0, is_last=True):
        """A death's code is minus its signal. A code of None is the caller's to judge."""
        out, err = program.communicate(timeout=PATIENCE_SECONDS)
        self.assertIn(code, (None, program.returncode), f"{program.args[-1]}\n{out}\n{err}")
        if is_last:
            wait_until(has_no_children)
            left = [*self.temporary.iterdir(), *self.cache.glob("kernelrace-*"), *self.home.rglob("*.part")]
            self.assertEqual([path for path in left if not path.name.startswith("ompi.")], [])
        return subprocess.CompletedProcess(program.args, program.returncode, out, err)

    def command(self, line, code=0, **how):
        return self.finish(self.start(line, **how), code)

    def statuses(self, race):
        return sorted(lane["status"] for lane in race["lanes"])

    def wait_for_mark(self, program):
        wait_until(lambda: self.mark.exists() or program.poll() is not None)
        self.assertIsNone(program.poll())
