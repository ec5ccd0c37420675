"""Reads the manual's examples and tables, and runs the examples."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def text_of(page):
    return (ROOT / "docs" / page).read_text()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.M | re.S)


def names(cell):
    return re.findall(r"`([^`]+)`", cell)


def rows(page, heading=None):
    """The cells of each table row that starts with a name, in the whole page or under one heading."""
    text = text_of(page).split(f"\n## {heading}\n")[1].split("\n## ")[0] if heading else text_of(page)
    return [
        [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in text.splitlines()
        if line.startswith("| `")
    ]


def first_column(page, heading):
    return {name for row in rows(page, heading) for name in names(row[0])}


def run(command, env, **options):
    path = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    return subprocess.run(command, env=env | {"PATH": path}, capture_output=True, text=True, **options)


def check_console(block, env):
    """Each command prints what follows it, but for the digits of scores."""
    for example in block.split("$ ")[1:]:
        command, _, shown = example.partition("\n")
        done = run(["bash", "-c", command], env)
        assert _without_scores(done.stdout + done.stderr) == _without_scores(shown), command


def check_program(command, source, env, **options):
    """It prints what the comments beside its print calls say."""
    done = run(command, env, input=source, **options)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == re.findall(r"^(?:print|console\.log)\(.* (?:#|//) (.*)", source, re.M)


def _without_scores(text):
    return re.sub(r"\b0\.\d{6}\b", "SCORE", text)
