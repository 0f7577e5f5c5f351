#!/usr/bin/python3
"""Runs the manual's recipes for scikit-learn, and prints TAP. The PG* variables name the server."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

PAGE = Path("docs/other-tools.md").read_text(encoding="utf-8")
MESSAGES = Path("docs/messages.sql").read_text(encoding="utf-8")
DATABASE = "sklearn_recipes"


def run(sql, database=DATABASE):
    command = ["psql", "-XAtq", "--set=ON_ERROR_STOP=1", f"--dbname={database}"]
    return subprocess.check_output(command, input=sql, text=True)


def for_each_message(expression):
    return json.loads(run(f"SELECT json_agg({expression} ORDER BY id) FROM messages"))


run(f"CREATE DATABASE {DATABASE}", "postgres")
run("CREATE EXTENSION nnmf;" + MESSAGES)
names = {"texts": for_each_message("body")}
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for language, code in re.findall(r"^```(python|pgsql)\n(.*?)^```$", PAGE, re.M | re.S):
        exec(code, names) if language == "python" else run(code)
    os.chdir("/")

theirs = names["nmf"].transform(names["vectorizer"].transform(names["texts"]))
strongest = (theirs * np.linalg.norm(names["nmf"].components_, axis=1)).argmax(axis=1) + 1
imported = "(nnmf.load('imported'), their_tfidf(body))"
checks = {
    "an imported model gives scikit-learn's scores": np.allclose(
        for_each_message("nnmf.project" + imported), theirs, atol=1e-5
    ),
    "assign is the argmax of scores times norms": np.array_equal(
        for_each_message("nnmf.assign" + imported), strongest
    ),
    "an exported model gives ours": np.allclose(
        for_each_message("nnmf.project(nnmf.load('ours'), body)"),
        list(names["scores"].values()),
        atol=1e-6,
    ),
}
run(f"DROP DATABASE {DATABASE}", "postgres")

print(f"1..{len(checks)}")
for number, (description, passed) in enumerate(checks.items(), 1):
    print(f"{'ok' if passed else 'not ok'} {number} - {description}")
