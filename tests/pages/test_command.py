"""`report` and --report, as a user types them."""

import csv
import json
import signal
import subprocess
import time
import unittest

from reporting import KERNELRACE, Case

RACE = ["run", "nbody", "--api", "openmp", "--budget", "0.02"]


class Command(Case):
    def test_every_file_that_is_written_is_named(self):
        outputs = ["r.html", "r.md", "r.CSV", "r.tex", "chart.svg", "figures/"]
        done = self.kernelrace("report", self.results("card"), *(word for name in outputs for word in ("-o", name)))
        named = [line.removeprefix("kernelrace: wrote ") for line in done.stderr.splitlines()]
        self.assertEqual(sorted([*named, "figures", "results.json"]), self.files())
        charts = [name.removeprefix("figures/") for name in named if name.startswith("figures/")]
        self.assertGreater(len(charts), 1)
        self.assertEqual([name for name in named if name.startswith("chart")], [f"chart-{name}" for name in charts])

    def test_bad_names_are_refused_before_anything_is_done(self):
        self.results("card")
        for words, cause in [
            (["r.pdf"], "ends in .html"),
            (["-"], "ends in .html"),
            (["none/r.html"], "cannot write"),
            (["none/figures/"], "cannot write"),
            (["results.json/"], "cannot write"),
            (["r.html", "./r.html"], "named twice"),
        ]:
            for command, option in (["report", "results.json"], "-o"), (RACE, "--report"):
                done = self.kernelrace(*command, *(each for word in words for each in (option, word)), code=2)
                self.assertIn(cause, done.stderr)
                self.assertNotIn("[1/", done.stderr)
                self.assertEqual(self.files(), ["results.json"])
        self.assertIn("needs a results file", self.kernelrace("report", "-o", "r.html", code=2).stderr)

    def test_no_input_and_no_other_output_is_replaced(self):
        before = (self.folder / self.results("card", "in.csv")).read_bytes()
        (self.folder / "link.html").symlink_to("in.csv")
        self.kernelrace("report", "in.csv", "-o", "r.svg")
        chart = self.folder / next(name for name in self.files() if name.endswith(".svg"))
        chart.unlink()
        chart.symlink_to("in.csv")
        for words in [
            ["report", "in.csv", "-o", "./in.csv"],
            ["report", "in.csv", "-o", "link.html"],
            ["report", "in.csv", "-o", "r.svg"],
            [*RACE, "--json", "in.csv", "--report", "link.html"],
            [*RACE, "n=64", "--save", "in.csv", "--report", "in.csv"],
        ]:
            self.assertIn("would replace", self.kernelrace(*words, code=2).stderr)
            self.assertEqual((self.folder / "in.csv").read_bytes(), before)

    def test_the_data_of_a_race_is_not_replaced(self):
        data = "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,0,1,0\n"
        (self.folder / "in.csv").write_text(data)
        (self.folder / "k.cl").write_text("kernel void k(global float *x) { x[get_global_id(0)] *= 2; }")
        for words in [*RACE, "bodies=in.csv"], ["run", "k.cl", "x=@in.csv", "--global", "14"]:
            self.assertIn("would replace the input", self.kernelrace(*words, "--report", "in.csv", code=2).stderr)
            self.assertEqual((self.folder / "in.csv").read_text(), data)

    def test_a_cpu_is_kept_apart_from_the_gpu_beside_it(self):
        host = self.folder / self.results("host", "host.json")
        host.write_text(host.read_text().replace('"gpu"', '"cpu"'))
        self.kernelrace("report", "host.json", self.results("card"), "-o", "r.md")
        body, appendix = (self.folder / "r.md").read_text().split("## Appendix")
        self.assertIn("Vulkan in gemm n=2000 on host (wrong)", body)
        self.assertIn("Workloads against APIs, on card", body)
        self.assertNotIn("Workloads against APIs, on host", body)
        self.assertIn("Workloads against APIs, on host", appendix)
        self.kernelrace("report", "host.json", "-o", "r.md")
        self.assertNotIn("Appendix", (self.folder / "r.md").read_text())

    def test_results_may_come_from_a_pipe(self):
        text = (self.folder / self.results("card")).read_text()
        self.assertIn("Choose CUDA", self.kernelrace("advise", "-", stdin=text).stdout)
        self.assertIn("cut short", self.kernelrace("report", "-", stdin=text[:100], code=2).stderr)

    def test_needs_reach_the_verdict(self):
        for words, api in ([], "CUDA"), (["--vendors", "amd"], "OpenCL"):
            self.kernelrace("report", self.results("card"), *words, "-o", "r.md")
            verdict = (self.folder / "r.md").read_text(encoding="utf-8").split("\n**")[1]
            self.assertEqual(verdict.split()[1].strip(":.,"), api, verdict)
        self.kernelrace("report", "results.json", "--for", "nothing", "-o", "other.md", code=2)
        self.assertNotIn("other.md", self.files())

    def test_results_with_no_times_say_so(self):
        self.kernelrace("verify", "nbody", "n=64", "--api", "openmp", "--json", "checks.json")
        (self.folder / "bare.json").write_text('{"schema": 1, "devices": [{"id": 0, "kind": "gpu"}], "races": []}')
        for name in "checks.json", "bare.json":
            self.assertIn("nothing was timed", self.kernelrace("report", name).stdout)
            self.assertIn("nothing was timed", self.kernelrace("report", name, "-o", "r.html").stderr)
            self.assertIn("Nothing timed", (self.folder / "r.html").read_text(encoding="utf-8"))
            self.assertIn("r.tex is not written", self.kernelrace("report", name, "-o", "r.tex", code=3).stderr)
        self.assertNotIn("r.tex", self.files())

    def test_an_interrupted_run_reports_what_it_finished(self):
        sizes = "n=" + ",".join(str(64 + each) for each in range(900))
        words = [*RACE, sizes, "--json", "r.json", "--report", "r.html", "--report", "r.csv"]
        with subprocess.Popen([KERNELRACE, *words], cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while not (self.folder / "r.json").exists() and run.poll() is None:
                time.sleep(0.01)
            run.send_signal(signal.SIGTERM)
        self.assertEqual(run.returncode, -signal.SIGTERM)
        races = json.loads((self.folder / "r.json").read_bytes())["races"]
        with open(self.folder / "r.csv", encoding="utf-8", newline="") as rows:
            seconds = [float(row["seconds"]) for row in csv.DictReader(rows)]
        self.assertEqual(seconds, [race["lanes"][0]["seconds"] for race in races])
        page = (self.folder / "r.html").read_text(encoding="utf-8")
        self.assertIn("<b>Incomplete.</b>", page)
        self.assertIn("from the CPU alone", page)


unittest.main()
