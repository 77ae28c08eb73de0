"""`read` and `write` through the shell. The spellings of text are in unit/test_matrix_files.c."""

import resource
import struct

from harness import ShellTest

TYPES = ["float", "double", "int", "uint", "long", "ulong", "short", "ushort", "char", "uchar"]


class Matrices(ShellTest):
    def test_writing_then_reading_is_exact(self):
        lines = [
            f'A = rand(3, 4, {kind}); write(A, "a.{extension}")\n'
            f'assert equal(read("a.{extension}", {kind}), A)'
            for kind in TYPES
            for extension in ("csv", "tsv", "txt", "npy")
        ]
        self.assertEqual(self.script("\n".join(lines)).text, "")

    def test_the_extension_picks_the_format(self):
        self.script('A = [1 0.1; -3 4]; write(A, "a.csv"); write(A, "a.TSV"); write(A, "a.npy")')
        self.assertEqual((self.folder / "a.csv").read_text(), "1,0.1\n-3,4\n")
        self.assertEqual((self.folder / "a.TSV").read_text(), "1\t0.1\n-3\t4\n")
        npy = (self.folder / "a.npy").read_bytes()
        self.assertIn(b"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }", npy[:128])
        self.assertEqual(npy[128:], struct.pack("<4f", 1, 0.1, -3, 4))

    def test_a_spreadsheets_file_is_read_beside_its_script(self):
        self.write("week 1/a.csv", "Größe\tGewicht\r\n1,5\t−2\r\n".encode("utf-16"))
        self.write("week 1/a.warp", 'read("a.csv")')
        result = self.warpsh("--json", "week 1/a.warp")
        self.assertEqual(result.values, [[1.5, -2]])
        self.assertIn("Größe", str(result.of("note")))

    def test_refusals_name_the_file_and_the_cause(self):
        self.write("ragged.csv", "1,2\n3\n")
        self.write("book.xlsx", b"PK\x03\x04\x14\0")
        self.write("text.npy", "1,2\n")
        self.refused('read("ragged.csv")', "file", "ragged.csv", "row 2", "column 2")
        self.refused('read("book.xlsx")', "file", "save it as CSV")
        self.refused('read("text.npy")', "file", "not a NumPy")
        self.refused('read("none.csv")', "file", "no such file")
        self.refused('read(".")', "file", "folder")
        self.refused('write([2.5], "a.npy"); read("a.npy", int)', "file", "2.5 at [0]", "int")
        self.refused('write(empty(2), "a.csv")', "value", "never written")

    def test_a_failed_write_keeps_the_old_file(self):
        self.write("a.csv", "1,2\n")
        limits = {resource.RLIMIT_FSIZE: 4096}
        self.refused('write(iota(100, 100), "a.csv")', "file", "a.csv", limits=limits)
        self.assertEqual([path.name for path in self.folder.glob("*.*")], ["a.csv"])
        self.assertEqual((self.folder / "a.csv").read_text(), "1,2\n")
