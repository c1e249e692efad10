"""Installs the lab's own pinned copy of each host, from its makers' package."""

import functools
import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.hostlab import machine
from tests.hostlab.machine import CACHE, Unavailable

_FALLBACK_NODE = "nodejs=24"


class Package(NamedTuple):
    name: str
    version: str
    node: tuple[int, int] = (20, 0)  # The oldest Node.js that runs it.
    has_setup: bool = False  # Whether it needs its install script, which puts the native program in place.


PACKAGES = {
    "claude": Package("@anthropic-ai/claude-code", "2.1.358", has_setup=True),
    "codex": Package("@openai/codex", "0.177.3"),
    "gemini": Package("@google/gemini-cli", "0.72.0"),
    "opencode": Package("opencode-ai", "1.19.5", has_setup=True),
    "qwen": Package("@qwen-code/qwen-code", "0.24.4", node=(22, 0)),
    "kimi": Package("@moonshot-ai/kimi-code", "2.1.0", node=(22, 19)),
}


@functools.cache
def program(host):
    """The command that starts a host."""
    package, own = PACKAGES[host], CACHE / f"{host}-{PACKAGES[host].version}"
    runtime = node(package.node)
    prefix = CACHE if _version_in(CACHE, package) == package.version else own
    if prefix == own:
        scripts = [] if package.has_setup else ["--ignore-scripts"]
        wanted = f"{package.name}@{package.version}"
        install_once(
            own, [machine.need("npm"), "install", "--no-audit", "--no-fund", *scripts, "--prefix", own, wanted]
        )
    path = (prefix / "node_modules" / ".bin" / host).resolve()
    return [str(path)] if package.has_setup else [runtime, str(path)]


@functools.cache
def node(oldest):
    """The machine's Node.js, or conda-forge's where that is too old."""
    found = machine.need("node")
    version = subprocess.run([found, "--version"], capture_output=True, text=True, check=True).stdout.strip()
    if tuple(map(int, version.lstrip("v").split(".")[:2])) >= oldest:
        return found
    if not (micromamba := machine.find("micromamba")):
        raise Unavailable(f"it needs Node.js {oldest[0]}.{oldest[1]} or micromamba to fetch it; this is {version}")
    prefix = CACHE / _FALLBACK_NODE.replace("=", "-")
    install_once(prefix, [micromamba, "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", _FALLBACK_NODE])
    return str(prefix / "bin" / "node")


def _version_in(prefix, package):
    manifest = prefix / "node_modules" / package.name / "package.json"
    return json.loads(manifest.read_text())["version"] if manifest.exists() else None


def install_once(prefix, command):
    """Runs the command once, however many test processes ask. Install scripts get a scratch home."""
    done, home = prefix / ".installed", CACHE / "home"
    with _locked(Path(f"{prefix}.lock")):
        if done.exists():
            return
        home.mkdir(exist_ok=True)
        env = {"PATH": machine.PATH, "HOME": str(home), "TMPDIR": str(home)}
        if not any(name.lower() == "npm_config_userconfig" for name in machine.NETWORK_ENV):
            env["npm_config_userconfig"] = str(machine.HOME / ".npmrc")
        if (machine.HOME / ".condarc").exists():
            env["CONDARC"] = str(machine.HOME / ".condarc")
        result = subprocess.run(
            command, env=env | machine.NETWORK_ENV, cwd=home, input="", capture_output=True, text=True, timeout=900
        )
        if result.returncode:
            raise Unavailable(f"{os.path.basename(command[0])} could not install {command[-1]}: {result.stderr[-600:]}")
        done.touch()


@contextmanager
def _locked(path):
    import fcntl  # Windows has none, and never gets this far.

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
