import re
import subprocess
import sys


def test_the_demos_unvoted_review_rises_to_the_first_page():
    shown = subprocess.run([sys.executable, "-m", "worker.demo"], capture_output=True, text=True, check=True)
    before, after = map(int, re.findall(r"is number (\d+) of", shown.stdout))
    by_votes, by_reqe = shown.stdout.split("by reqe:")
    assert after < before / 2
    assert "→" in by_reqe
    assert "→" not in by_votes
