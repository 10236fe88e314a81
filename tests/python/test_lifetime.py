"""Who starts and ends Kokkos, and what threads and forks may do. Each test is a process."""

import subprocess
import sys
import textwrap
import unittest


class Lifetime(unittest.TestCase):
    def check_prints(self, wanted, script):
        source = "import application as app, numpy as np, os\n" + textwrap.dedent(script)
        done = subprocess.run(
            [sys.executable, "-c", source], capture_output=True, text=True, timeout=120, check=False
        )
        self.assertEqual((done.returncode, done.stdout.split()), (0, wanted.split()), done.stderr)
        self.assertNotIn("leaked", done.stderr)

    def test_the_first_call_starts_kokkos_and_arrays_may_last_to_the_end(self):
        self.check_prints(
            "False True",
            """
            print(app.is_initialized())
            kept = np.from_dlpack(app.physics.twice(np.ones(3)))
            print(app.is_initialized())
            """,
        )

    def test_arrays_outlive_the_applications_own_kokkos(self):
        self.check_prints(
            "6.0 0.0 kufunc: Kokkos has been finalized",
            """
            app.initialize()
            result, (field, _) = app.physics.twice(np.ones(3)), app.field_and_alias()
            app.finalize()
            print(np.from_dlpack(result).sum(), np.from_dlpack(field).sum())
            del result, field
            try:
                app.physics.twice(1.0)
            except RuntimeError as error:
                print(error)
            """,
        )

    def test_a_child_works_if_kokkos_had_not_started_and_else_says_so(self):
        self.check_prints(
            "2.0 0 True 0 4.0",
            """
            def in_child(work):
                if os.fork() == 0:
                    work()
                    raise SystemExit
                print(os.wait()[1], flush=True)

            def is_refused():
                try:
                    app.physics.twice(np.ones(1 << 20))
                except RuntimeError as error:
                    print("does not survive a fork" in str(error))

            in_child(lambda: print(float(app.physics.twice(1.0))))
            kept = app.physics.twice(np.ones(1 << 20))
            in_child(is_refused)
            print(np.from_dlpack(app.physics.twice(kept))[0])
            """,
        )

    def test_other_threads_run_during_a_call(self):
        self.check_prints(
            "1.0",
            """
            import threading

            def keep_signalling():
                while not is_done.wait(0.001):
                    app.signal()

            is_done = threading.Event()
            threading.Thread(target=keep_signalling).start()
            print(float(app.await_signal(0.0)))
            is_done.set()
            """,
        )


if __name__ == "__main__":
    unittest.main()
