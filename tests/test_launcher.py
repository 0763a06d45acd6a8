"""run.py, with real virtual environments but without pip's downloads."""

import importlib.util
import shutil
import subprocess
import sys

import pytest

from tests.manual import ROOT, commands_of


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    for name in "run.py", "pyproject.toml", "constraints.txt":
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("launcher", tmp_path / "run.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.calls, module.pip_status = [], 0

    def python(*arguments):
        module.calls.append(" ".join(arguments[1:]).replace(f"{module.PIP_OPTIONS} ", ""))
        return module.pip_status if "pip" in arguments else 0

    monkeypatch.setattr(module, "python", python)
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    return module


def test_installs_once_and_recovers_from_an_interrupted_install(launcher, tmp_path):
    launcher.pip_status = 130
    with pytest.raises(SystemExit, match="run this again"):
        launcher.main([])
    (tmp_path / ".venv/half-written").touch()
    launcher.pip_status, launcher.calls = 0, []
    launcher.main([])
    assert not (tmp_path / ".venv/half-written").exists()

    (tmp_path / ".venv/my-package").touch()
    launcher.main(["--no-lab"])
    launcher.main(["test", "-x"])
    (tmp_path / "pyproject.toml").write_text("changed")
    launcher.main([])
    start = f"mrlab start {tmp_path / 'workspace'}"
    assert launcher.calls == [
        *("pip install -e .", start, f"{start} --no-lab"),
        *("pip install -e .[test]", "pytest -n2 --dist=loadscope -x"),
        *("pip install -e .[test]", start),
    ]
    assert (tmp_path / ".venv/my-package").exists()


def test_installs_the_tested_versions_and_again_when_they_change(launcher, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(launcher, "python", lambda *words: calls.append(" ".join(words)))
    monkeypatch.setattr(launcher, "works", lambda code: True)
    launcher.VENV.mkdir()
    for versions in "click==8.2.0", "click==8.2.0", "click==8.2.1":
        (tmp_path / "constraints.txt").write_text(versions)
        launcher.install(set())
    assert ["--constraint constraints.txt" in call for call in calls] == [True, True]


def test_the_readmes_commands_open_the_lab_and_run_the_tests(launcher):
    for _, script, *arguments in commands_of(ROOT / "README.md"):
        assert script == "run.py" and launcher.main(arguments) == 0
    assert [call.split()[0] for call in launcher.calls] == ["pip", "mrlab", "pip", "pytest"]


def test_explains_a_python_that_is_too_old():
    code = "import sys; sys.version_info = (3, 9, 0); import run; run.main([])"
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 1
    assert "needs Python 3.11 or newer" in result.stderr and "Traceback" not in result.stderr
