"""The man page under man, and the completions at the prompts of bash and zsh."""

import os
import pty
import re
import select
import subprocess
import unittest

from newcomer import BUILD, PROGRAMS, Newcomer
from reporting import need

MANUAL = BUILD / "manual"
FILES = ["saxpy.cu", "saxpy.txt", "old results.json", "old.txt", "matrix.mtx", "kept/a.job"]

# What is typed, and what a tab adds to it.
CASES = [
    ("kernelrace ex", "plain "),
    ("kernelrace help tra", "nslate "),
    ("kernelrace --vers", "ion "),
    ("kernelrace --api vu", "lkan "),
    ("kernelrace run nb", "ody "),
    ("kernelrace run imag", "ing "),
    ("kernelrace run sax", "py.cu "),
    ("kernelrace run kep", "t/"),
    ("kernelrace run kept/", "a.job "),
    ("kernelrace run nbody soft", "ening="),
    ("kernelrace run nbody precision=d", "ouble "),
    ("kernelrace run stream kernel=copy,tr", "iad "),
    ("kernelrace run spmv matrix=ma", "trix.mtx "),
    ("kernelrace run --budget 1 --energy 'nbody' 'n=8' soft", "ening="),
    ("kernelrace run nbody --lib", "raries "),
    ("kernelrace run nbody --api=cuda,openm", "p "),
    ("kernelrace run nbody --mode=st", "ock "),
    ("kernelrace run nbody --save bodies=ma", "trix.mtx "),
    ("kernelrace run nbody --budget ma", ""),
    ("kernelrace verify --mode tu", ""),
    ("kernelrace list --ap", ""),
    ("kernelrace list nbody gem", "m "),
    ("kernelrace split m", "andelbrot "),
    ("kernelrace explain nbody --keep k", "ept/"),
    ("kernelrace translate saxpy.cu --to g", "lsl "),
    ("kernelrace compare a.json ol", "d\\ results.json "),
    ("kernelrace compare old\\ r", "esults.json "),
    ("kernelrace advise a.json --vendors nvidia,a", "md "),
    ("kernelrace advise a.json --need pyt", "orch "),
    ("kernelrace-mpi su", "rvey "),
    ("kernelrace-mpi scale c", "g "),
    ("kernelrace-mpi scale cg --ran", "ks "),
]

# Ctrl-T shows the line between marks, and clears it.
BASH = r"""show() { printf '\1%s\2' "$READLINE_LINE"; READLINE_LINE=; }; bind -x '"\C-t": show' """
ZSH = r"""show() { printf '\1%s\2' "$BUFFER"; BUFFER= }; zle -N show; bindkey -e; bindkey '^T' show; autoload compinit"""


def help_of(program, *command):
    return subprocess.run([program, *command, "--help"], capture_output=True, encoding="utf-8", check=True).stdout


def options_by_command(program):
    commands = re.findall(rf"^  {program.name} ([a-z]+) ", help_of(program).split("Each command")[0], re.M)
    return {command: re.findall(r"^  (-[\w-]+)", help_of(program, command), re.M) for command in commands}


class Manual(Newcomer):
    def offers(self, line):
        return self.shell(f"source '{MANUAL}/kernelrace'; _kernelrace_offer {line}; echo ${{rows[@]%%:*}}").stdout.split()

    def read_until(self, terminal, pattern):
        seen = b""
        while not (found := re.search(pattern, seen)):
            self.assertTrue(select.select([terminal], [], [], 60)[0], f"the shell stopped at {seen!r}")
            seen += os.read(terminal, 4096)
        return found

    def assert_completes(self, shell, setup, cases):
        for name in FILES:
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).touch()
        pid, terminal = pty.fork()
        if pid == 0:
            os.chdir(self.folder)
            os.execve(shell[0], shell, {"PATH": self.environment["PATH"], "HOME": str(self.folder), "TERM": "vt100"})
        self.addCleanup(os.waitpid, pid, 0)
        self.addCleanup(os.close, terminal)
        os.write(terminal, f"{setup}; PS1=ready$((6 * 7))\n".encode())
        self.read_until(terminal, b"ready42")
        for typed, added in cases:
            if typed.split()[0] in (program.name for program in PROGRAMS):
                os.write(terminal, f"{typed}\t\x14".encode())
                line = self.read_until(terminal, b"\1(.*)\2")[1].decode()
                with self.subTest(typed):
                    self.assertEqual(line, typed + added)

    def test_bash_completes(self):
        sources = "; ".join(f"source <({program.name} --generate bash)" for program in PROGRAMS)
        self.assert_completes([need("bash"), "--norc"], f"{BASH}; {sources}", CASES)

    def test_zsh_completes_from_its_path(self):
        self.assert_completes([need("zsh"), "-f"], f"{ZSH}; fpath=('{MANUAL}' $fpath); compinit -uD", CASES)

    def test_zsh_completes_when_sourced(self):
        setup = f"{ZSH}; compinit -uD; source <(kernelrace --generate zsh)"
        self.assert_completes([need("zsh"), "-f"], setup, CASES[:2])

    def test_the_offers_are_the_helps_options_and_the_parser_takes_their_values(self):
        commands = options_by_command(PROGRAMS[0])
        self.assertEqual(self.offers("''"), list(commands))
        for command, options in commands.items():
            self.assertEqual(self.offers(f"{command} -"), ["--help", *options])
        for command, option in ("run", "--api"), ("run", "--mode"), ("run", "--math"), ("translate", "--to"):
            values = self.offers(f"{command} {option} ''")
            self.assertGreater(len(values), 1)
            self.kernelrace(command, *(f"{option}={value}" for value in values), "--help")

    def test_the_pages_have_no_warnings_and_leave_nothing_out(self):
        need("man")
        forms = re.findall(r"^  (\w+=\S+)", self.kernelrace("list").stdout, re.M)
        self.assertIn("softening=X", forms)
        for program in PROGRAMS:
            page = self.shell(f"LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings=w -l '{MANUAL}/{program.name}.1'")
            self.assertEqual(page.stderr, "")
            commands = options_by_command(program)
            self.assertTrue(commands)
            entries = [f"{program.name} {command}" for command in commands] + sum(commands.values(), []) + forms
            for entry in entries:
                self.assertRegex(page.stdout, rf"\n {{5,7}}{re.escape(entry)}\s")

    def test_anything_else_is_refused(self):
        for words in [], ["fish"], ["man", "bash"]:
            self.assertIn("man, bash and zsh", self.kernelrace("--generate", *words, code=2).stderr)


unittest.main()
