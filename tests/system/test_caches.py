"""No lane is lost to a cache that is missing, read-only or full, nor to a bare environment."""

import json
import shutil
import signal
import time
import unittest

from sandbox import BARE, BRIEFLY, REQUIRES_LANES, Case, needs_permissions, wait_until

TUNE = f"planted tune planted {BRIEFLY} --json r.json"


class Drivers(Case):
    def check_every_lane(self, env):
        done = self.command("planted verify planted n=64 --json -", env=env)
        lanes = json.loads(done.stdout)["races"][0]["lanes"]
        for lane in lanes:
            is_required = REQUIRES_LANES and lane["api"] != "cuda"
            self.assertIn(lane["status"], ["ok"] if is_required else ["ok", "unavailable"], lane)
        self.assertIn("caches go to a temporary folder", done.stderr)
        return done

    def test_no_home_and_no_path(self):
        self.assertIn("set XDG_CACHE_HOME or HOME", self.check_every_lane({**BARE, "TMPDIR": str(self.temporary)}).stderr)

    @needs_permissions
    def test_a_home_that_cannot_be_written(self):
        home = self.folder(self.home / "shut", 0o555)
        done = self.check_every_lane(self.environment(drivers=True, XDG_CACHE_HOME=None, HOME=home))
        self.assertIn(f"{home}/.cache: cannot write: Permission denied", done.stderr)

    def test_a_full_cache(self):
        done = self.check_every_lane(self.environment(drivers=True, MISHAP_DISK=self.cache, MISHAP_ROOM=0))
        self.assertIn("No space left", done.stderr)
        self.assertEqual(list(self.cache.iterdir()), [])

    def look_into_tmpdir(self, after_seconds=0, **changes):
        """What it holds in the midst of a run with no cache, and that run's warnings."""
        env = self.environment(XDG_CACHE_HOME=None, MISHAP_ASK="build", **changes)
        program = self.start("planted verify planted n=64 --api openmp", env=env)
        self.wait_for_mark(program)
        time.sleep(after_seconds)
        names = [path.name for path in self.temporary.iterdir()]
        self.go.touch()
        return names, self.finish(program).stderr

    def test_a_full_tmpdir_is_passed_over(self):
        names, warnings = self.look_into_tmpdir(MISHAP_DISK=self.temporary, MISHAP_ROOM=0)
        self.assertEqual(names, [])
        self.assertIn("caches go to a temporary folder", warnings)

    def test_a_noexec_tmpdir_is_passed_over(self):
        names, warnings = self.look_into_tmpdir(MISHAP_NOEXEC=self.temporary)
        self.assertEqual(names, [])
        self.assertIn("caches go to a temporary folder\n", warnings)

    def test_a_noexec_tmpdir_serves_where_all_are_so(self):
        names, warnings = self.look_into_tmpdir(MISHAP_NOEXEC="/")
        self.assertEqual(len(names), 1)
        self.assertIn("mounted noexec", warnings)

    def test_the_sweeper_waits_where_idle_shells_time_out(self):
        names, _ = self.look_into_tmpdir(0.5, MISHAP_SHELL=shutil.which("bash"), TMOUT=0.01)
        self.assertEqual(len(names), 1)

    def test_the_cache_of_timed_builds_goes_with_a_parent_that_is_killed(self):
        program = self.start("kernelrace verify build --api opencl", env=self.environment(drivers=True, MISHAP_ASK="build"))
        wait_until(lambda: self.mark.exists() or program.poll() is not None)
        if program.returncode == 3 and not REQUIRES_LANES:
            self.finish(program, 3)
            self.skipTest("there is no OpenCL")
        self.assertEqual(len(list(self.cache.glob("kernelrace-build-*"))), 1)
        program.kill()
        self.finish(program, -signal.SIGKILL)


class Searches(Case):
    def lane(self, name="r.json"):
        return self.results(name)["races"][0]["lanes"][0]

    def test_one_that_cannot_be_kept_is_still_raced(self):
        for changes, cause in [
            ({"XDG_CACHE_HOME": None}, "no folder for caches"),
            ({"XDG_CACHE_HOME": self.write("file", "")}, "Not a directory"),
            ({"MISHAP_DISK": self.cache, "MISHAP_ROOM": 100}, "No space left"),
        ]:
            self.assertRegex(self.command(TUNE, env=self.environment(**changes)).stderr, f"was not kept: .*{cause}")
            self.assertEqual(self.lane()["status"], "ok")

    @needs_permissions
    def test_a_read_only_cache_is_still_read(self):
        self.command(TUNE)
        for folder in self.cache, self.cache / "kernelrace/tuning":
            folder.chmod(0o555)
            self.addCleanup(folder.chmod, 0o755)
        self.command(TUNE)
        self.assertTrue(self.lane()["tuning"]["cached"])
        self.assertRegex(self.command(f"{TUNE} --retune").stderr, "was not kept: .*Permission denied")

    def test_runs_at_once_share_a_cache(self):
        programs = [self.start(f"{TUNE}{number} --retune") for number in range(3)]
        for program in programs:
            self.assertNotRegex(self.finish(program, is_last=program is programs[-1]).stderr, "not kept|tuned again")
        self.assertEqual(len(list(self.cache.rglob("*.json"))), 1)
        self.command(TUNE)
        self.assertTrue(self.lane()["tuning"]["cached"])


if __name__ == "__main__":
    unittest.main()
