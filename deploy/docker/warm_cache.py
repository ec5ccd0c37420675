"""Trains and scores on generated reviews, so that numba compiles its loops while the image is built."""

import json
import subprocess

from worker.demo.generator import Shop

reviews = "".join(json.dumps(review.event) + "\n" for review in Shop().export(3000))
subprocess.run(
    ["reqe", "score", "-", "--out", "-"], input=reviews, text=True, stdout=subprocess.DEVNULL, check=True
)
