"""A worker that is killed costs its lane, a parent that is killed keeps what it finished, and neither leaves anything."""

import signal
import unittest

from sandbox import BRIEFLY, HAS_MPI, RACE, Case

TWO_LANES = "--api openmp,openmp --budget 0.01"
OPENCL, OPENMP = 1, 4


class Workers(Case):
    def killing(self, ask, **changes):
        self.mark.unlink(missing_ok=True)
        return self.environment(MISHAP_ASK=ask, MISHAP_SIGNAL=int(signal.SIGKILL), **changes)

    def test_one_that_lists_devices(self):
        done = self.command("planted --budget 0.01 --json r.json", env=self.killing("list", MISHAP_API=OPENCL))
        self.assertRegex(done.stderr, "warning: OpenCL: listing its devices failed: .*signal 9")
        lanes = {lane["api"]: lane for lane in self.results()["races"][0]["lanes"]}
        self.assertEqual((lanes["opencl"]["status"], lanes["openmp"]["status"]), ("unavailable", "ok"))
        self.assertIn("signal 9", lanes["opencl"]["reason"])
        self.assertIn("signal 9", self.command(RACE, 3, env=self.killing("list", MISHAP_API=OPENMP)).stdout)

    def test_in_a_build_and_in_sampling(self):
        for ask, doing in ("build", "building"), ("turn", "timing"):
            self.command(f"planted run planted n=64,65 {TWO_LANES} --json r.json", code=1, env=self.killing(ask))
            first, second = self.results()["races"]
            self.assertEqual((self.statuses(first), self.statuses(second)), (["crashed", "ok"], ["ok", "ok"]))
            for lane in first["lanes"]:
                self.assertEqual(lane["seconds"] is None, lane["status"] == "crashed")
            self.assertRegex("".join(lane["reason"] or "" for lane in first["lanes"]), f"while {doing}: .*signal 9")

    def test_in_the_other_commands(self):
        for line, ask in [
            (f"planted {TWO_LANES}", "turn"),
            (f"planted explain planted {TWO_LANES}", "turn"),
            ("kernelrace verify nbody n=64 --api openmp,openmp", "build"),
            (f"kernelrace split nbody n=256 {TWO_LANES}", "turn"),
        ]:
            self.command(f"{line} --json r.json", code=1, env=self.killing(ask))
            results = self.results()
            self.assertTrue(results["complete"])
            self.assertEqual(self.statuses(results["races"][0] if results["races"] else results["splits"][0]["race"]), ["crashed", "ok"], line)

    def test_in_a_search_it_is_not_held_against_the_candidate(self):
        done = self.command(f"planted tune planted {BRIEFLY} --json r.json", env=self.killing("turn"))
        self.assertIn("a trial was repeated", done.stderr)
        self.assertNotIn("does not pass", done.stdout)
        self.assertEqual(len(list(self.cache.rglob("*.json"))), 1)

    def test_how_it_died_is_known_where_children_were_to_be_ignored(self):
        ignoring = lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        self.assertIn("signal 9", self.command(RACE, code=1, env=self.killing("turn"), preexec_fn=ignoring).stdout)


class Parents(Case):
    def signalling(self, number, ask="turn", **changes):
        self.mark.unlink(missing_ok=True)
        return self.environment(MISHAP_ASK=ask, MISHAP_VICTIM="parent", MISHAP_SIGNAL=int(number), **changes)

    def command(self, line, code=0, **how):
        return super().command(line, code, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL), **how)

    def test_finished_races_are_kept(self):
        for number in signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
            name = number.name
            env = self.signalling(number, MISHAP_AFTER=f"{name}.json")
            done = self.command(f"{RACE} n=64,65 --json {name}.json --report {name}.csv", -number, env=env)
            results = self.results(f"{name}.json")
            self.assertEqual(([race["params"]["n"] for race in results["races"]], results["complete"]), ([64], False))
            could_tell = number != signal.SIGKILL
            self.assertEqual(["GB/s" in done.stdout, "interrupted" in done.stderr, f"{name}.csv" in self.files()], [could_tell] * 3)

    def test_older_files_outlive_a_run_that_finished_nothing(self):
        lines = [
            (RACE, "list"),
            (f"planted tune planted {BRIEFLY}", "turn"),
            (f"planted explain planted {BRIEFLY}", "build"),
            (f"kernelrace split nbody n=256 {TWO_LANES}", "turn"),
        ]
        for line, ask in lines + [(f"mpi survey nbody n=64 {BRIEFLY}", "turn")] * HAS_MPI:
            for number in signal.SIGTERM, signal.SIGKILL:
                self.write("r.json", "older")
                self.write("r.md", "older")
                self.command(f"{line} --json r.json --report r.md", -number, env=self.signalling(number, ask))
                self.assertEqual((self.read("r.json"), self.read("r.md")), ("older", "older"), line)
        self.assertEqual(list(self.cache.rglob("*.json")), [])

    def test_a_temporary_cache_goes_with_a_parent_that_is_killed(self):
        program = self.start(RACE, env=self.signalling(0, XDG_CACHE_HOME=None))
        self.wait_for_mark(program)
        self.assertEqual(len(list(self.temporary.glob("kernelrace-caches-*"))), 1)
        program.kill()
        self.finish(program, -signal.SIGKILL)

    def test_a_kill_in_the_middle_of_a_write(self):
        self.write("r.json", "older")
        env = self.environment(MISHAP_DISK=self.work, MISHAP_ROOM=100, MISHAP_SIGNAL=int(signal.SIGKILL))
        self.command(f"{RACE} --json r.json", -signal.SIGKILL, env=env)
        self.assertEqual(self.read("r.json"), "older")


if __name__ == "__main__":
    unittest.main()
