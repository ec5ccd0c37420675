import subprocess
import sys


def test_the_commands_are_declared_without_the_slow_imports():
    code = "import sys, worker.cli.app; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"numpy", "numba", "pydantic", "kafka", "redis"} & set(done.stdout.split())
