"""`cmake --install` and CPack's packages: each is whole, and races from wherever it is put."""

import re
import unittest

from newcomer import BUILD, KERNELRACE_MPI, PROGRAMS, VERSION, Newcomer, readme_commands
from reporting import ROOT, need


def from_readme(start):
    return next(command for command in readme_commands() if command.startswith(start))


class Packages(Newcomer):
    def assert_whole(self, prefix, page="{}.1", zsh="site-functions"):
        for name in (program.name for program in PROGRAMS):
            for path in f"man/man1/{page.format(name)}", f"bash-completion/completions/{name}", f"zsh/{zsh}/_{name}":
                self.assertGreater((prefix / "share" / path).stat().st_size, 1000)
        doc = prefix / "share/doc/kernelrace"
        self.assertIn("MIT License", (doc / "LICENSE").read_text())
        self.assertRegex((doc / "NOTICE").read_text(), r"(?s)ERFA.*volk\n-.*SPIRV-Tools\n-.*glslang\n-")
        self.assertEqual(len(list((doc / "examples").rglob("*"))), len(list((ROOT / "examples").rglob("*"))))
        for text in doc.rglob("*.md"):
            for link in re.findall(r"\]\(([\w./-]+)[#)]", text.read_text(encoding="utf-8")):
                self.assertTrue((text.parent / link).exists(), f"{text.name} links to {link}, which is not installed")
        for path in prefix.rglob("*"):
            self.assertEqual(path.stat().st_mode & 0o006, 0o004, f"others should read {path}, and not write it")

    def assert_races(self, prefix):
        program = prefix / "bin/kernelrace"
        self.assertEqual(self.shell(f"'{program}' --version").stdout, f"kernelrace {VERSION}\n")
        job = prefix / "share/doc/kernelrace/examples/search.job"
        self.shell(f"'{program}' run '{job}' n=64 --api vulkan --budget 0.01 --json last.json")
        self.assert_timed(self.load("last.json")["races"])

    def pack(self, generator):
        options = f"--config '{BUILD}/CPackConfig.cmake' -C Release -G {generator} -B $PWD/build/packages"
        self.shell(f"umask 077; cpack {options}")

    def test_the_readmes_install(self):
        # With no component named, CMake would replace the build's record of a real installation.
        command = from_readme("cmake --install").replace(" build ", f" '{BUILD}' ")
        for program in PROGRAMS:
            self.shell(f"umask 022; HOME=$PWD; {command} --component {program.name}")
        self.assert_whole(self.folder / ".local")
        self.assert_races(self.folder / ".local")

    def test_the_tarball(self):
        self.pack("TGZ")
        self.shell("mkdir 'any where' && tar -xpf build/packages/*.tar.gz -C 'any where' --strip-components=1")
        self.assert_whole(self.folder / "any where")
        self.assert_races(self.folder / "any where")

    def test_the_debs(self):
        need("dpkg-shlibdeps")
        self.pack("DEB")
        self.shell("for deb in build/packages/*.deb; do dpkg-deb -x $deb root; done")
        self.assert_whole(self.folder / "root/usr", "{}.1.gz", "vendor-completions")
        self.assert_races(self.folder / "root/usr")

        main = from_readme("./dev package").split()[-1]
        self.assertNotIn("mpi", self.shell(f"dpkg-deb -f {main} Depends Recommends; dpkg-deb -c {main}").stdout)
        self.assertRegex(self.shell(f"dpkg-deb -f {main} Depends").stdout, "libjansson.*libpng")
        self.assertRegex(self.shell(f"dpkg-deb -f {main} Recommends").stdout, "opencl.*libegl1.*libvulkan1")
        if KERNELRACE_MPI:
            depends = self.shell("dpkg-deb -f build/packages/kernelrace-mpi_*.deb Depends").stdout
            self.assertRegex(depends, rf"kernelrace \(= {VERSION}\).*lib\w*mpi")


unittest.main()
