"""The launcher and its guard, and what doctor says when a part of the chain is gone."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from crumbs import assets
from crumbs.admin.doctor import doctor
from crumbs.admin.install import install
from crumbs.base.processes import in_shell
from crumbs.install import launcher
from crumbs.install.shell import guarded
from tests.install.wiring import LAUNCHER, hook_commands, put, site_of
from tests.marks import needs_modes, needs_sh
from tests.sandbox import CHECKOUT, IS_WINDOWS

SCRIPT = f"{LAUNCHER}.cmd" if IS_WINDOWS else LAUNCHER
SHELLS = ["cmd"] if IS_WINDOWS else ["sh", pytest.param("bash", marks=pytest.mark.slow)]


@pytest.fixture
def python(box, monkeypatch):
    if IS_WINDOWS:
        path = copy_of_python(box.root / "it's a 100% (a) & x")
    else:
        path = box.root / 'it\'s a "$HOME" \\ `x`' / "py"
        path.parent.mkdir()
        path.symlink_to(Path(sys.executable).resolve())
    monkeypatch.setattr(launcher, "PYTHON", str(path))
    return path


def copy_of_python(folder):
    """Windows needs the program and its DLLs together. pyvenv.cfg leads them to the standard library."""
    base = Path(sys.base_prefix)
    put(folder / "pyvenv.cfg", f"home = {base}\n")
    for pattern in ("python.exe", "python3*.dll", "vcruntime*.dll", "zlib.dll", "Library/bin/sqlite3.dll"):
        for path in base.glob(pattern):
            shutil.copy(path, folder)
    return folder / "python.exe"


@pytest.fixture
def package(box, monkeypatch):
    """crumbs as a checkout in the user's Documents."""
    for name in ("crumbs", "hooks", "commands", "installers"):
        shutil.copytree(CHECKOUT / name, box.home / "Documents" / name, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(assets, "PACKAGE", str(box.home / "Documents/crumbs"))
    return box.home / "Documents/crumbs"


def start(box, shell="sh"):
    payload = json.dumps({"session_id": "s1", "cwd": str(box.project), "source": "startup"})
    if IS_WINDOWS:
        command = in_shell(site_of(box, "claude").fill_text("@cmd:SessionStart@"), box.env)
    else:
        command = [shell, "-c", hook_commands(site_of(box, "claude"))[0]]
    done = subprocess.run(command, input=payload.encode(), cwd=box.project, env=box.env, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def about_launcher(box, **options):
    return next(finding for finding in doctor(box.ctx(), **options)["findings"] if finding["area"] == "launcher")


@pytest.mark.parametrize("shell", SHELLS)
def test_it_starts_an_awkwardly_named_python_and_imports_nothing_from_the_project(box, python, shell):
    box.remember("Jobs run on Dramatiq.")
    put(box.project / "crumbs/__init__.py", "raise SystemExit('the wrong crumbs')")
    install(box.ctx(), ["claude"])
    assert "Dramatiq" in start(box, shell)
    assert about_launcher(box)["message"].endswith(f"with {python}")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda script, python, package: script.unlink(), "it is missing"),
        pytest.param(lambda script, python, package: script.write_text("if '"), "it is damaged", marks=needs_sh),
        (lambda script, python, package: python.unlink(), "its Python"),
        (lambda script, python, package: shutil.rmtree(package), "its crumbs"),
    ],
)
def test_a_hook_is_silent_when_a_part_is_gone_and_doctor_mends_it(box, python, package, monkeypatch, spoil, cause):
    box.remember("Jobs run on Dramatiq.")
    install(box.ctx(), ["claude"])
    settings = (box.home / ".claude/settings.json").read_bytes()
    spoil(box.crumbs_home / "bin" / SCRIPT, python, package)
    monkeypatch.setattr(assets, "PACKAGE", str(CHECKOUT / "crumbs"))
    monkeypatch.setattr(launcher, "PYTHON", sys.executable)
    assert start(box) == ""
    finding = about_launcher(box)
    assert finding["level"] == "problem" and finding["message"].startswith(cause)
    assert about_launcher(box, fix=True)["level"] == "ok"
    assert "Dramatiq" in start(box)
    assert (box.home / ".claude/settings.json").read_bytes() == settings


def test_doctor_tells_an_older_script_from_one_that_starts_another_python(box, python, monkeypatch):
    install(box.ctx(), ["claude"])
    script = box.crumbs_home / "bin" / LAUNCHER
    script.write_bytes(script.read_bytes() + b"# An earlier release had this line.\n")
    assert about_launcher(box)["message"] == "outdated: its script; `crumbs doctor --fix` updates that"
    monkeypatch.setattr(launcher, "PYTHON", sys.executable)
    assert f"with {python}; `crumbs doctor --fix` brings it in line" in about_launcher(box)["message"]


@needs_modes
def test_a_launcher_that_lost_its_mode_is_mended(box):
    install(box.ctx(), ["claude"])
    (box.crumbs_home / "bin" / LAUNCHER).chmod(0o600)
    assert about_launcher(box)["message"].startswith("it is not executable")
    assert about_launcher(box, fix=True)["level"] == "ok"


def test_without_its_python_only_a_hook_succeeds(box, python):
    install(box.ctx(), ["claude"])
    python.unlink()

    def run(*arguments):
        return subprocess.run([box.crumbs_home / "bin" / SCRIPT, *arguments], capture_output=True)

    assert run("hook", "claude", "Stop").returncode == run("--home", "x", "hook", "claude", "Stop").returncode == 0
    assert run("mcp").returncode == 1 and b"doctor --fix" in run("mcp").stderr


@needs_sh
def test_a_package_in_a_folder_that_macos_protects_is_copied(box, package, monkeypatch):
    monkeypatch.setattr(launcher, "SYSTEM", "macos")
    box.remember("Jobs run on Dramatiq.")
    install(box.ctx(), ["claude"])
    assert about_launcher(box)["level"] == "ok"
    put(package / "added.py", "")
    assert "outdated copy" in about_launcher(box)["message"]
    assert about_launcher(box, fix=True)["level"] == "ok"
    shutil.rmtree(package.parent)
    monkeypatch.setattr(assets, "PACKAGE", str(CHECKOUT / "crumbs"))
    assert "Dramatiq" in start(box)
    from_copy = [box.crumbs_home / "bin" / LAUNCHER, "install", "--agent", "claude", "--json"]
    assert json.loads(subprocess.check_output(from_copy, env=box.env))["changed"] is False


def test_windows_gets_a_batch_file_too(box, monkeypatch):
    monkeypatch.setattr(launcher, "SYSTEM", "windows")
    monkeypatch.setattr(launcher, "PYTHON", r"C:\100% José\python.exe")
    install(box.ctx(), ["claude"])
    lines = (box.crumbs_home / "bin" / f"{LAUNCHER}.cmd").read_bytes().decode().split("\r\n")
    assert lines[0] == "@chcp 65001 >nul"
    assert rf'"C:\100%% José\python.exe" -I -S "{Path(assets.PACKAGE, "__main__.py")}" %*' in lines


def test_an_accent_in_the_users_name_stays_out_of_the_batch_file(box, monkeypatch):
    monkeypatch.setattr(launcher, "SYSTEM", "windows")
    monkeypatch.setattr(launcher, "PYTHON", str(box.root / "Zoë" / "100%" / "python.exe"))
    install(box.ctx(home=str(box.root / "Zoë" / ".crumbs")), ["claude"])
    script = (box.root / "Zoë" / ".crumbs" / "bin" / f"{LAUNCHER}.cmd").read_bytes().decode("ascii")
    assert f'"%~dp0{Path("../../100%%/python.exe")}" -I -S' in script and "chcp" not in script


def test_doctor_names_a_missing_batch_file(box, monkeypatch):
    monkeypatch.setattr(launcher, "SYSTEM", "windows")
    install(box.ctx(), ["claude"])
    (box.crumbs_home / "bin" / f"{LAUNCHER}.cmd").unlink()
    assert about_launcher(box)["message"].startswith("it is missing")


@pytest.mark.parametrize(
    ("shell", "line"),
    [
        ("powershell", r"try { & 'C:\O''Neil x\l.cmd' hook a 2>$null } catch {}; exit 0"),
        ("cmd", 'call "C:\\O\'Neil x\\l.cmd" hook a 2>nul & exit 0'),
        ("none", 'cmd /d /c call "C:\\O\'Neil x\\l.cmd" hook a 2>nul & exit 0'),
    ],
)
def test_guards_for_windows(shell, line):
    assert guarded(shell, [r"C:\O'Neil x\l.cmd", "hook", "a"], is_windows=True) == line
