"""The kufunc command, and the .npy files that people have. A run costs a second on a GPU."""

import functools
import io
import math
import os
import resource
import signal
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

COMMAND = Path(os.environ["KUFUNC_COMMAND"]).resolve()
GRID = np.arange(-5, 19).reshape(2, 3, 4)


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asanyarray(array), version)
    return stream.getvalue()


def by_hand(header, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else npy(content))

    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def start(self, arguments, **options):
        """The arguments are a list, or a string to split at its spaces."""
        words = arguments.split() if isinstance(arguments, str) else arguments
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run([COMMAND, *words], cwd=self.folder, timeout=120, **options)

    def output(self, arguments, **options):
        done = self.start(arguments, **options)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        return done.stdout.decode()

    def check_fails(self, status, arguments, *phrases, **options):
        before = self.contents()
        done = self.start(arguments, **options)
        message = done.stderr.decode()
        self.assertEqual(done.returncode, status, message)
        self.assertFalse(done.stdout)
        self.assertRegex(message, r"^kufunc: ")
        for phrase in phrases:
            self.assertIn(phrase, message)
        self.assertEqual(self.contents(), before)

    def check_file(self, name, expected):
        np.testing.assert_array_equal(np.load(self.folder / name), expected, strict=True)


class Routines(CommandTest):
    def test_options_reach_the_routine(self):
        self.write("a.npy", np.array([[3, np.nan, 1], [2, 2, 5]]))
        self.write("w.npy", np.array([1, 2, 3]))
        for arguments, expected in (
            ("mean a.npy --axis 1 --skip-nan --weights w.npy", [1.5, 3.5]),
            ("var w.npy --ddof 1", 1.0),
            ("sort w.npy --descending", [3, 2, 1]),
            ("searchsorted w.npy 2 --side-right", 2),
            ("histogram a.npy 2 0 4", [1, 3]),
            ("put w.npy -1 7", [1, 2, 7]),
            ("copy w.npy --dtype float64", [1.0, 2.0, 3.0]),
        ):
            with self.subTest(arguments):
                self.output(f"run {arguments} -o out.npy")
                self.check_file("out.npy", np.array(expected))
        self.check_file("w.npy", np.array([1, 2, 3]))

    def test_the_inputs_decide_how_many_results_there_are(self):
        self.write("a.npy", np.eye(2))
        self.assertEqual(self.output("run nonzero a.npy"), "[0 1]\n[0 1]\n")
        self.check_fails(2, "run nonzero a.npy -o i.npy", "2 results, and each needs one -o")
        self.assertEqual(self.output("info quantile"), "name: quantile\ninputs: (x, q)\n")


class Methods(CommandTest):
    def test_reduce_accumulate_and_outer(self):
        self.write("a.npy", GRID)
        for arguments, expected in (
            ("add.reduce a.npy", GRID.sum(0)),
            ("maximum.reduce a.npy --axis 0,-1 --keepdims", GRID.max((0, -1), keepdims=True)),
            ("add.reduce a.npy --axis all --dtype float32", np.array(GRID.sum(dtype="f"))),
            ("subtract.accumulate a.npy --axis -1", np.subtract.accumulate(GRID, -1)),
            ("multiply.outer a.npy a.npy", np.multiply.outer(GRID, GRID)),
        ):
            self.output(f"run {arguments} -o r.npy")
            self.check_file("r.npy", expected)

    def test_a_reproducible_sum_is_the_exact_one_rounded(self):
        random = np.random.default_rng(8)
        large = random.normal(size=5000) * 2.0 ** random.integers(0, 30, 5000)
        terms = random.permutation(np.concatenate([large, -large, random.uniform(1, 2, 99)]))
        self.assertNotEqual(terms.sum(), math.fsum(terms))
        self.write("a.npy", terms)
        self.output("run add.reduce a.npy --reproducible -o r.npy")
        self.check_file("r.npy", np.array(math.fsum(terms)))
        self.check_fails(1, "run multiply.reduce a.npy --reproducible", "only sum, mean")
        self.check_fails(1, "run sin a.npy --reproducible", "given 1 input, reproducible")

    def test_mistakes(self):
        self.write("a.npy", GRID)
        self.write("empty.npy", GRID[:0])
        self.check_fails(1, "run maximum.reduce empty.npy -o r.npy", "no identity")
        self.check_fails(1, "run add.reduce a.npy --axis 1,-2", "axis 1 is repeated")
        self.check_fails(1, "run add.accumulate a.npy --axis 3", "axis 3 is out of bounds")
        self.check_fails(1, "run sin.reduce a.npy", "two inputs")
        self.check_fails(1, "run matmul.reduce a.npy", "a gufunc has no methods")
        self.check_fails(2, "run add.reduce a.npy a.npy", "add.reduce takes 1 input, not 2")


class Gufuncs(CommandTest):
    def test_info_gives_the_signature(self):
        self.assertIn("signature: (n?,k),(k,m?)->(n?,m?)\n", self.output("info matmul"))

    def test_axis_and_keepdims(self):
        self.write("a.npy", GRID)
        for option, axis in (("--axis -2", -2), ("--axis=0", 0)):
            self.output(f"run vecdot a.npy a.npy {option} --keepdims -o r.npy")
            self.check_file("r.npy", np.vecdot(GRID, GRID, axis=axis, keepdims=True))

    def test_mistakes(self):
        self.write("a.npy", GRID)
        self.check_fails(1, "run matmul a.npy a.npy -o r.npy", "dimension k is 3", "must be 4")
        self.check_fails(1, "run vecdot a.npy a.npy --axis 3", "its rank is 3")
        self.check_fails(1, "run vecdot a.npy a.npy --axis 0,1", "must name one axis")
        self.check_fails(1, "run add a.npy 1 --keepdims", "an elementwise call")
        for text in ("x", "1,", "1.5", "99999999999999999999"):
            self.check_fails(2, f"run vecdot a.npy a.npy --axis {text}", "--axis takes integers")

    @unittest.skipUnless(os.environ.get("KUFUNC_HAS_LINALG"), "needs kufunc::linalg")
    def test_linear_algebra(self):
        self.write("a.npy", np.array([[0, 2], [4, 0]]))
        self.write("b.npy", np.array([2.0, 12.0]))
        self.output("run linalg.solve a.npy b.npy -o x.npy")
        self.check_file("x.npy", np.array([3.0, 1.0]))
        self.output("run linalg.slogdet a.npy -o sign.npy -o log.npy")
        self.check_file("sign.npy", np.array(-1.0))
        self.assertAlmostEqual(np.load(self.folder / "log.npy"), np.log(8))


class Usage(CommandTest):
    def test_help_and_version(self):
        self.assertRegex(self.output("--help"), r"(?s)list.*info.*run.*exit status")
        self.assertRegex(self.output("run --help"), r"(?s)--output.*--dtype.*--casting.*Example")
        self.assertRegex(self.output("--version"), r"^kufunc \d+\.\d+\.\d+\n$")

    def test_list_gives_a_name_to_a_line(self):
        names = self.output("list").splitlines()
        self.assertEqual(names, sorted(set(names)))
        self.assertLessEqual({"add", "arctan2", "trunc"}, set(names))

    def test_info(self):
        self.assertEqual(
            self.output("info logaddexp"),
            "name: logaddexp\ninputs: 2\noutputs: 1\nsignature: (),()->()\nidentity: -inf\nloops:\n"
            + "".join(f"  (float{n}, float{n}) -> float{n}\n" for n in (16, 32, 64)),
        )
        self.assertRegex(self.output("info abs"), r"(?s)^name: absolute\n.*identity: none\n")

    def test_mistakes_in_the_command_line_give_status_2(self):
        for arguments, phrase in {
            "": "list, info or run",
            "lsit": 'did you mean "list"?',
            "list -inf": "-inf",
            "info": "NAME",
            "run sin": "INPUT",
            "run sin 1 --fast": "--fast",
            "run sin 1 -o": "--output",
            "run sin 1 -o --keepdims": "-o needs a value, but --keepdims follows it",
            "run sin 1 --output -o x.npy": "--output needs a value",
            "run add.reduce 1 --axis --keepdims": "--axis needs a value",
            "run sin 1 --dtype --casting no": "--dtype needs a value",
            "run sin 1 --casting -h": "--casting needs a value",
            "run divmod 7 2 -o - -o -": 'two results would go to "-"',
            "run add 1": "add takes 2 inputs, not 1",
            "run add [1,2]": "add takes 2 inputs, not 1",
            "run quantile 1": "quantile takes (x, q), not 1 input",
            "run sort 1 2": "sort takes (x), not 2 inputs",
            "run divmod 7 2 -o q.npy": "2 results, and each needs one -o",
            "run divmod 7 2 -o q.npy -o ./q.npy": 'two results would go to "./q.npy"',
            "run sin 1 --dtype real": "float32, float64",
            "run sin 1 --casting maybe": "no, safe, same_kind, unsafe",
        }.items():
            with self.subTest(arguments):
                self.check_fails(2, arguments, phrase, "--help")

    def test_other_errors_give_status_1(self):
        self.write("a.npy", np.ones(3, np.int8))
        self.write("b.npy", np.ones(4))
        for arguments, phrase in {
            "info hpyot": 'did you mean "hypot"?',
            "run Sqrt 2": 'did you mean "sqrt"?',
            "run sin missing.npy": '"missing.npy" is neither an existing file nor a number',
            "run sin 1,5": '"1,5" is neither',
            "run sin .": "it is a directory",
            "run add a.npy b.npy -o a.npy": 'b.npy") has shape (4), which does not broadcast',
            "run add a.npy 300": "300, which does not fit the loop's int8",
            "run add 1 18446744073709551616": "does not fit 64 bits",
            "run add 1 -9223372036854775809": "does not fit 64 bits",
            "run invert b.npy": "no loop takes (float64)",
            "run power a.npy -1": "negative integer powers",
            "run sqrt a.npy --casting no": "casting::no does not convert",
            "run add b.npy 1 --dtype int8": "casting::same_kind does not convert",
        }.items():
            with self.subTest(arguments):
                self.check_fails(1, arguments, phrase)


class Running(CommandTest):
    def test_numbers_are_read_and_printed_as_in_python(self):
        for arguments, printed in {
            "subtract -1 +2": "-3",
            "add -.5 1e3": "999.5",
            "maximum -inf -1e-7": "-1e-07",
            "add nan 1": "nan",
            "negative 0.0": "-0.0",
            "multiply 1+2j -1j": "(2-1j)",
            "conjugate (-1.5-2e-3j)": "(-1.5+0.002j)",
            "logical_xor true False": "True",
            "bitwise_and 0xFE -0x10": "240",
            "positive -9223372036854775808": "-9223372036854775808",
            "positive 18446744073709551615 --dtype uint64": "18446744073709551615",
            "clip 300 -1 255": "255",
            "gamma 5": "24.0",
            "divmod -7 2": "-4\n1",
            "divide 1 3 --dtype float32": "0.33333334",
            "divide 1 3 --dtype=float16": "0.3333",
            "add 1.9 1.9 --dtype int8 --casting unsafe": "2",
        }.items():
            with self.subTest(arguments):
                self.assertEqual(self.output(f"run {arguments}"), printed + "\n")

    def test_arrays_are_printed_by_rows_and_abridged(self):
        for array in [np.asfortranarray(GRID / 4), np.arange(1001), np.ones((2, 0))]:
            self.write("a.npy", array)
            self.assertEqual(self.output("run positive a.npy"), f"{array}\n")

    def test_each_result_goes_to_its_file(self):
        divisors = np.array([[2.5], [-3], [7]], np.float32)
        self.write("a.npy", GRID.astype(np.int16))
        self.write("b.npy", divisors)
        self.assertEqual(self.output("run divmod -o q.npy a.npy b.npy --output=r.npy"), "")
        quotient, rest = np.divmod(GRID.astype(np.int16), divisors)
        self.check_file("q.npy", quotient)
        self.check_file("r.npy", rest)

    def test_an_output_may_replace_an_input(self):
        self.write("a.npy", GRID.astype(np.float32))
        self.output("run multiply a.npy 0.5 -o a.npy")
        self.assertEqual(self.contents(), {"a.npy": npy(GRID.astype(np.float32) / 2)})

    def test_odd_file_names(self):
        for name, given in [("a b,é.NPY",) * 2, ("[1,2]",) * 2, ("list",) * 2, ("-1", "./-1")]:
            with self.subTest(name):
                self.write(name, GRID)
                self.output(["run", "negative", given, "-o", given])
                self.check_file(name, -GRID)

    def test_pipes_carry_arrays(self):
        done = self.start("run negative /dev/stdin -o /dev/stdout", input=npy(GRID))
        self.assertEqual((done.returncode, done.stdout), (0, npy(-GRID)))

    def test_a_dash_is_standard_input_or_output(self):
        done = self.start("run negative - -o -", input=npy(GRID))
        self.assertEqual((done.returncode, done.stdout, self.contents()), (0, npy(-GRID), {}))
        self.write("log", b"earlier")
        with (self.folder / "log").open("ab") as log:
            self.start("run negative - -o -", input=npy(GRID), stdout=log)
        self.assertEqual(self.contents(), {"log": b"earlier" + npy(-GRID)})

    def start_writing(self, **options):
        """Its first result is in a temporary file, and its second waits for a reader."""
        self.write("big.npy", np.ones(300_000))
        self.write("old.npy", GRID)
        command = [str(COMMAND), "run", "modf", "big.npy", "-o", "old.npy", "-o", "-"]
        process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, **options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        process.stdout.peek()
        self.assertEqual(len(self.contents()), 3)
        return process

    def test_a_signal_or_a_closed_pipe_leaves_no_temporary_file(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE):
            with self.subTest(number.name):
                process = self.start_writing(
                    preexec_fn=functools.partial(signal.signal, number, signal.SIG_DFL)
                )
                if number == signal.SIGPIPE:
                    process.stdout.close()
                else:
                    process.send_signal(number)
                self.assertEqual(process.wait(120), -number)
                self.assertEqual(sorted(self.contents()), ["big.npy", "old.npy"])
                self.check_file("old.npy", GRID)

    def test_an_ignored_signal_stays_ignored(self):
        process = self.start_writing(
            preexec_fn=functools.partial(signal.signal, signal.SIGHUP, signal.SIG_IGN)
        )
        process.send_signal(signal.SIGHUP)
        process.stdout.read()
        self.assertEqual(process.wait(120), 0)
        self.check_file("old.npy", np.zeros(300_000))

    def test_a_failed_write_changes_no_file(self):
        self.write("big.npy", np.ones(300_000))
        self.write("old.npy", GRID)
        self.check_fails(1, "run modf 1.5 -o old.npy -o no/new.npy", "no/new.npy", "No such file")
        self.check_fails(1, "run modf 1.5 -o new.npy -o .", "it is a directory")

        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

        arguments = "run negative big.npy -o old.npy"
        self.check_fails(1, arguments, "old.npy", "too large", preexec_fn=limit_file_size)

    def test_a_failed_print_is_an_error(self):
        self.write("read-only", b"")
        with (self.folder / "read-only").open("rb") as unwritable:
            self.check_fails(1, "list", "standard output", stdout=unwritable)


class Files(CommandTest):
    def check_read(self, content, expected):
        self.write("in.npy", content)
        self.output("run maximum in.npy in.npy -o out.npy")
        self.check_file("out.npy", expected.astype(expected.dtype.newbyteorder("=")))

    def test_every_dtype_in_each_version_and_order(self):
        codes = "? i1 u1 >i2 <u2 <i4 >u4 >i8 <u8 >f2 <f2 >f4 >f8 >c8 <c8 >c16"
        for i, code in enumerate(codes.split()):
            values = GRID * (1 + 2j) if "c" in code else GRID
            array = values.astype(code, order="CF"[i % 2])
            with self.subTest(code):
                self.check_read(npy(array, (i % 3 + 1, 0)), array)

    def test_unusual_shapes(self):
        for array in [
            np.array(2.5),
            np.ones((3, 0, 2), ">f4"),
            GRID.reshape(1, 2, 1, 3, 1, 2, 2, 1),
        ]:
            with self.subTest(array.shape):
                self.check_read(npy(array), array)

    def test_old_and_foreign_headers(self):
        array = np.array([[1, 2, 3], [4, 5, 6]], "<i4")
        for header, order in [
            ("{u'descr': u'<i4', 'fortran_order': False, 'shape': (2L, 3L), }       \n", "C"),
            ('{"shape":(2,3,),"fortran_order":True,"descr":"<i4"}', "F"),
            ("{'descr': '<i', 'fortran_order': False, 'shape': (2, 3)}\r\n", "C"),
        ]:
            with self.subTest(header):
                self.check_read(by_hand(header, array.tobytes(order)), array)

    def test_what_cannot_be_read_is_named_with_its_cause(self):
        archive = io.BytesIO()
        np.savez(archive, GRID)
        huge = "{'descr': '<f8', 'fortran_order': False, 'shape': (1000000, 1000000)}"
        for content, cause in [
            (b"", "it is empty"),
            (b"1,2,3\n4,5,6\n", "not a .npy file"),
            (npy(GRID)[:40], "truncated within its header"),
            (npy(GRID)[:-1], "needs 192 bytes of data, and it has 191"),
            (by_hand(huge, bytes(8)), "needs 8000000000000 bytes of data, and it has 8"),
            (npy(np.array([None, 1])), "Python objects"),
            (npy(np.zeros(2, [("x", "f4"), ("y", "i2")])), "records"),
            (npy(np.array(["text"])), "strings"),
            (npy(np.ones((1,) * 9)), "more than 8 axes"),
            (archive.getvalue(), ".npz"),
        ]:
            with self.subTest(cause):
                self.write("bad.npy", content)
                self.check_fails(1, "run positive bad.npy -o out.npy", '"bad.npy"', cause)


if __name__ == "__main__":
    unittest.main()
