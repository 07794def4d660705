"""Outputs that cannot be written: bad paths, full disks, closed pipes and descriptors, and two runs with one file."""

import os
import shutil
import signal
import socket
import unittest

from sandbox import BRIEFLY, HAS_MPI, RACE, REQUIRES_LANES, ROOT, USER, Case, needs_permissions

NBODY = f"nbody n=64 {BRIEFLY}"
CHECK = "kernelrace verify nbody n=64 --api openmp"
SPLIT = "kernelrace split nbody n=256 --api openmp,openmp --budget 0.01"
READERS = ["kernelrace advise in.json", "kernelrace compare in.json in.json"]

# Every option of every command that writes.
WRITERS = {
    "kernelrace": ["--json", "--report"],
    f"kernelrace run {NBODY}": ["--json", "--report", "--save", "--t4"],
    f"kernelrace tune {NBODY}": ["--json", "--report", "--save", "--t4"],
    f"kernelrace explain {NBODY}": ["--json", "--report", "--save", "--t4", "--keep"],
    SPLIT: ["--json", "--report", "--save"],
    CHECK: ["--json", "--save"],
    "kernelrace devices": ["--json"],
    **{line: ["--json"] for line in READERS},
    "kernelrace report in.json": ["-o"],
    **({f"mpi {name} {NBODY}": ["--json", "--report"] for name in ("survey", "scale")} if HAS_MPI else {}),
}


class Outputs(Case):
    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "examples/results/h200-sizes.json", self.work / "in.json")
        (self.work / "in.json").chmod(0o644)

    def full(self, room=100, **changes):
        return self.environment(MISHAP_DISK=self.work, MISHAP_ROOM=room, **changes)

    def assert_refused(self, line, cause, code=2, **changes):
        """No worker was asked anything, so nothing was measured."""
        before = self.files()
        self.go.touch()
        done = self.command(line, code, env=self.environment(MISHAP_ASK="list", **changes))
        self.assertIn(cause, done.stderr, line)
        self.assertEqual((self.mark.exists(), done.stdout, self.files()), (False, "", before), line)


class Paths(Outputs):
    def test_every_option_is_refused_before_the_measuring(self):
        for line, options in WRITERS.items():
            for option in options:
                self.assert_refused(f"{line} {option} in.json/x.csv", "Not a directory")

    def test_the_list_of_options_is_whole(self):
        for line, options in WRITERS.items():
            rows = [row.split() for row in self.command(" ".join(line.split()[:2]) + " --help").stdout.splitlines()]
            named = {row[0] for row in rows if row[1:] and row[0][0] == "-" and row[1].endswith(("FILE", "FOLDER"))}
            self.assertEqual(named - {"--expect", "-I"}, set(options), line)

    def test_what_only_a_real_write_shows(self):
        (self.work / "dangling").symlink_to("missing/r.json")
        (self.work / "loop").symlink_to("loop")
        for path, cause in [
            ("dangling", "No such file"),
            ("loop", "Too many levels"),
            ("''", "No such file"),
            (".", "Is a directory"),
            ("x" * 300, "File name too long"),
            ("/proc/version", "cannot write"),
            ("/dev/full", "No space left"),
        ]:
            self.assert_refused(f"{RACE} --json {path}", cause)
        for option in "--json r.json", "--keep code":
            self.assert_refused(f"planted explain planted {option}", "No space left", MISHAP_DISK=self.work, MISHAP_ROOM=0)

    @needs_permissions
    def test_permissions(self):
        self.write("kept.json", "older").chmod(0o444)
        shut = self.folder(self.work / "shut")
        self.write("shut/old.json", "older")
        shut.chmod(0o555)
        self.assert_refused(f"{RACE} --json kept.json", "Permission denied")
        self.assert_refused(f"{RACE} --json shut/old.json", "its folder may not be written")
        for option in "--json shut/r.json", "--report shut/", "--report shut/new/", "--keep shut", "--keep shut/new":
            self.assert_refused(f"planted explain planted {option}", "Permission denied")

    @unittest.skipUnless(USER, "it takes two users")
    def test_another_users_file_in_a_shared_folder(self):
        (self.work / "shared").mkdir()
        (self.work / "shared").chmod(0o1777)
        (self.work / "shared/r.json").touch()
        (self.work / "shared/r.json").chmod(0o666)
        self.assert_refused(f"{RACE} --json shared/r.json", "another user's")

    def test_one_file_for_two_options(self):
        self.assert_refused(f"kernelrace tune {NBODY} --t4 x.csv --save x.csv", "would replace x.csv")

    def test_the_longest_name_and_a_disk_with_no_links(self):
        name = "r" * 255
        self.command(f"{RACE} --json {name}", env=self.environment(MISHAP_NO_LINKS=1))
        self.assertTrue(self.results(name)["complete"])

    def test_what_is_saved_to_standard_output_is_not_written_over(self):
        (self.work / "stdout").symlink_to("/proc/self/fd/1")  # as /dev/stdout is, where there is one
        self.command(f"{CHECK} --save ./stdout >out.txt")
        self.assertRegex(self.read("out.txt"), r"\Ax,y,z,(?s:.*)OpenMP")

    def test_a_descriptor_gets_the_whole_results_once(self):
        self.command(f"{RACE} n=64,65 --json /proc/self/fd/3 3>r.json")
        self.assertEqual((len(self.results()["races"]), self.results()["complete"]), (2, True))


class FullDisks(Outputs):
    def test_no_older_file_is_harmed_and_the_table_is_still_printed(self):
        lines = [
            (f"{RACE} --json old.csv", "GB/s"),
            (f"{RACE} --report old.csv", "GB/s"),
            (f"planted tune planted {BRIEFLY} --t4 old.csv", "GB/s"),
            (f"{CHECK} --save old.csv", "OpenMP"),
            (f"{SPLIT} --save old.csv", "OpenMP"),
            ("kernelrace devices --json old.csv", "OpenMP"),
            ("kernelrace report in.json -o old.csv", ""),
            (f"{READERS[0]} --json old.csv", "CUDA"),
            *[(f"mpi scale {NBODY} --report old.csv", "OpenMP")] * HAS_MPI,
        ]
        self.write("old.csv", "older")
        for number, (line, table) in enumerate(lines):
            done = self.command(line, 1, env=self.full(MISHAP_NO_LINKS=number % 2 or None))
            self.assertEqual(done.stderr.count("old.csv: cannot write: No space left"), 1, done.stderr)
            self.assertIn(table, done.stdout, line)
            self.assertEqual((self.read("old.csv"), self.files()), ("older", ["in.json", "old.csv"]), line)

    def test_the_races_that_fitted_are_kept(self):
        self.command(f"{CHECK} --json first.json")
        room = len(self.read("first.json")) + 100
        self.command(f"{CHECK.replace('64', '64,65,66')} --json r.json", 1, env=self.full(room))
        self.assertEqual((len(self.results()["races"]), self.results()["complete"]), (1, False))

    def test_one_output_that_fails_keeps_no_other_back(self):
        done = self.command(f"{CHECK} --save a.csv --save b.csv --save ../c.csv --json ../r.json", 1, env=self.full())
        self.assertRegex(done.stderr, "a.csv: cannot write.*b.csv: cannot write")
        self.assertEqual((self.read("../c.csv").count("\n"), len(self.results("../r.json")["races"])), (65, 1))
        done = self.command(f"{RACE} --json r.json --report a.md --report ../b.md >/dev/full", 1, env=self.full())
        for failed in "r.json: cannot write", "a.md: cannot write", "standard output: No space", "wrote ../b.md":
            self.assertIn(failed, done.stderr)

    def test_code_that_cannot_be_kept(self):
        line = "planted explain planted --api opengl,opengl --budget 0.01 --keep code --json ../r.json"
        done = self.command(line, None, env=self.full(drivers=True))
        if done.returncode == 3 and not REQUIRES_LANES:
            self.skipTest("there is no OpenGL")
        self.assertEqual((done.returncode, self.files()), (1, ["code", "in.json"]))
        self.assertRegex(done.stderr, "code/.*cannot write: No space left")
        self.assertEqual(len(self.results("../r.json")["races"][0]["explanations"]), 1)

    def test_a_limit_on_the_size_of_files(self):
        self.write("old.html", "older")
        done = self.command("kernelrace report in.json -o old.html", 1, before="ulimit -f 8")
        self.assertEqual(("File too large" in done.stderr, self.read("old.html")), (True, "older"))

    def test_shared_memory_that_runs_out_keeps_the_earlier_races(self):
        done = self.command(f"{RACE} n=64,8Mi --json r.json", 1, before="ulimit -f 20000")
        self.assertRegex(done.stderr, "cannot .* of shared memory")
        self.assertEqual([self.statuses(race) for race in self.results()["races"]], [["ok"]])


class Streams(Outputs):
    def broken_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def test_standard_output_that_takes_nothing(self):
        others = ["kernelrace list", "kernelrace --help", "kernelrace translate nbody --to cuda", "kernelrace report in.json"]
        racers = [RACE, f"{RACE} --json -", SPLIT, *[f"mpi survey {NBODY}"] * HAS_MPI]
        for line in others + READERS + racers:
            self.assert_refused(f"{line} >/dev/full", "standard output: No space left", 1)
        self.assert_refused(f"{RACE} >&-", "standard output: Bad file descriptor", 1)

    def test_files_are_written_though_the_reader_has_left(self):
        for line in f"{RACE} --report r.md", *READERS:
            self.write("r.json", "older")
            done = self.command(f"{line} --json r.json", -signal.SIGPIPE, stdout=self.broken_pipe())
            self.assertNotIn("Broken pipe", done.stderr)
            self.assertIsInstance(self.results(), dict)
        self.assertIn("planted", self.read("r.md"))

    def test_standard_input_is_read_whatever_it_is(self):
        """Neither could be opened again by its name: a socket, and a pipe of another user's. And neither waits."""
        sockets = [end.detach() for end in socket.socketpair()]
        for reader, writer in sockets, os.pipe():
            os.set_blocking(reader, False)
            program = self.start("kernelrace advise -", stdin=reader)
            os.close(reader)
            with open(writer, "wb", buffering=0) as stream:
                for line in (self.work / "in.json").read_bytes().splitlines(keepends=True):
                    stream.write(line)
            self.assertIn("CUDA", self.finish(program).stdout)

    def test_with_sigpipe_ignored_it_is_an_error(self):
        done = self.command("kernelrace list", 1, before="trap '' PIPE", stdout=self.broken_pipe())
        self.assertIn("standard output: Broken pipe", done.stderr)

    def test_a_sweep_that_nobody_reads_ends_after_its_race(self):
        program = self.start(f"{RACE} n=64,65", env=self.environment(MISHAP_ASK="turn"))
        self.wait_for_mark(program)
        program.stdout.close()
        self.go.touch()
        self.assertNotIn("[2/2]", self.finish(program, -signal.SIGPIPE).stderr)

    def test_standard_error_that_takes_nothing_costs_nothing(self):
        env = self.environment(KERNELRACE_DEBUG=1)
        for redirection in "", "2>/dev/full", "2>&-", "<&- 2>&-":
            done = self.command(f"{RACE} --json /dev/null {redirection}", env=env, stderr=self.broken_pipe())
            self.assertIn("GB/s", done.stdout)

    def test_with_no_descriptor_at_all_the_files_are_clean(self):
        self.command(f"{RACE} --json r.json <&- >&- 2>&-", 1)
        self.assertEqual(self.statuses(self.results()["races"][0]), ["ok"])


class TwoRuns(Outputs):
    def test_one_file_stays_whole_and_the_later_run_is_warned(self):
        first = self.start(f"{RACE} n=64 --json r.json", env=self.environment(MISHAP_ASK="turn"))
        self.wait_for_mark(first)
        self.assertNotIn("another run", self.finish(self.start(f"{RACE} --json other.json"), is_last=False).stderr)
        second = self.finish(self.start(f"{RACE} n=65 --json ./r.json"), is_last=False)
        self.assertIn("another run writes ./r.json too", second.stderr)
        self.assertEqual(self.results()["races"][0]["params"]["n"], 65)
        self.go.touch()
        self.finish(first)
        self.assertEqual(self.results()["races"][0]["params"]["n"], 64)

    def test_a_run_says_that_another_disturbed_it(self):
        """It is held in a timed turn until others have had its processor for long enough to show."""
        one_processor = lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        rivals_seconds = lambda: os.times().children_user + os.times().children_system
        program = self.start(f"{RACE} --json r.json", env=self.environment(MISHAP_ASK="turn"), preexec_fn=one_processor)
        self.wait_for_mark(program)
        enough_seconds = rivals_seconds() + 1
        while rivals_seconds() < enough_seconds:
            self.finish(self.start("planted run planted n=1Mi --api openmp --budget 0.5", preexec_fn=one_processor), is_last=False)
        self.go.touch()
        done = self.finish(program)
        for text in " ".join(done.stdout.split()), self.read("r.json"):
            self.assertIn("other programs were using the CPU", text)


if __name__ == "__main__":
    unittest.main()
