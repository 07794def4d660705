"""The source keeps to the layers that docs/architecture.md gives."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text().partition("| folder in `src/`")[2].partition("\n\n")[0], re.MULTILINE)
SOURCES = {path.relative_to(ROOT / "src"): path.read_text() for path in (ROOT / "src").rglob("*.[ch]")}


def included(text):
    return re.findall(r'^#\s*include ["<]([^">]+)', text, re.MULTILINE)


class Layers(unittest.TestCase):
    def test_every_folder_has_its_place(self):
        self.assertEqual(sorted(LAYERS), sorted({path.parts[0] for path in SOURCES}))

    def test_a_folder_includes_only_those_above_it(self):
        for path, text in SOURCES.items():
            barred = [*LAYERS[LAYERS.index(path.parts[0]) + 1 :], ".."]
            self.assertEqual([name for name in included(text) if name.split("/")[0] in barred], [], path)

    def test_other_peoples_types_stay_at_home(self):
        for headers, homes in [
            (r"(CL|EGL|GL|vulkan)/|volk\.h|backend/(cuda|opencl|opengl|vulkan)/", ("backend/",)),
            (r"mpi\.h|cluster/", ("cluster/", "cli/mpi/")),
        ]:
            users = [str(path) for path, text in SOURCES.items() if any(re.match(headers, name) for name in included(text))]
            self.assertTrue(users)
            self.assertEqual([user for user in users if not user.startswith(homes)], [])


if __name__ == "__main__":
    unittest.main()
