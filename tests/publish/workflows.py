"""Reading the generated workflows, and running their scripts as Actions does."""

import os
import re
import subprocess

import yaml

from tests.support import NO_TELEMETRY, Project

SOURCE = "https://example.com/org/sitegen.git@v0.3.0"


def workflows(root):
    return {path.stem: yaml.safe_load(path.read_text()) for path in root.glob(".github/workflows/*.yml")}


def step(workflow, name):
    return next(
        step for job in workflow["jobs"].values() for step in job["steps"] if step.get("name") == name
    )


def run_step(step, folder, tools, env=None):
    """Runs a step's script, with shell scripts standing in for `tools`."""
    stand_ins = Project(folder / "bin").write({name: f"#!/bin/sh\n{body}\n" for name, body in tools.items()})
    for path in stand_ins.root.iterdir():
        path.chmod(0o755)
    path = {"PATH": f"{stand_ins.root}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        ["bash", "-e", "-c", step["run"]],
        cwd=folder / step.get("working-directory", ""),
        env=os.environ | NO_TELEMETRY | path | step.get("env", {}) | (env or {}),
        capture_output=True,
        text=True,
    )


def run_publishing_job(clone, temp, site_url, tools, env=None):
    """Runs all but the installing. Gives the folder to deploy (None if a step failed), outputs and log."""
    expressions = {"steps.pages.outputs.base_url": site_url, "runner.temp": str(temp)}
    text = (clone / ".github/workflows/sitegen-publish.yml").read_text()
    text = re.sub(r"\$\{\{ (\S+) \}\}", lambda found: expressions.get(found[1], found[0]), text)
    steps, log = yaml.safe_load(text)["jobs"]["generate"]["steps"], ""
    outputs = Project(temp).write({"outputs": ""}).root / "outputs"
    env = {"RUNNER_TEMP": str(temp), "GITHUB_OUTPUT": str(outputs)} | (env or {})
    for each in steps:
        if "run" in each and not each["name"].startswith("Install"):
            done = run_step(each, clone, tools, env)
            log += done.stdout + done.stderr
            if done.returncode:
                return None, outputs.read_text(), log
    return steps[-1]["with"]["path"], outputs.read_text(), log
