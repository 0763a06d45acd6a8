import io
import subprocess
import sys
import threading
import time

import pytest

import mrlab as mr
from mrlab.backends import progress


def test_a_long_run_shows_a_bar_and_a_short_one_none(monkeypatch):
    drawn = threading.Event()

    class Screen(io.StringIO):
        def write(self, text):
            if "%" in text:
                drawn.set()
            return super().write(text)

    monkeypatch.setattr(sys, "stderr", screen := Screen())
    monkeypatch.setattr(progress, "PATIENCE", 3600)
    mr.Job().run(mr.text("a\n"))
    assert screen.getvalue() == ""

    def waits_for_the_bar(offset, line):
        if line == "c":
            drawn.wait(30)

    monkeypatch.setattr(progress, "PATIENCE", 0)
    run = mr.Job(mapper=waits_for_the_bar).run(mr.text("a\nb\nc\nd\n"))
    assert "map  50%" in screen.getvalue()
    assert run.logs == {}


@pytest.mark.parametrize("where", [{"workers": 1}, {"backend": mr.Cluster()}])
def test_the_bar_advances_within_a_task_wherever_it_runs(monkeypatch, tmp_path, where):
    seen = tmp_path / "seen"

    class Screen(io.StringIO):
        def write(self, text):
            if "map  50%" in text:
                seen.touch()
            return len(text)

    def waits_for_the_bar(offset, line):
        for _ in range(600):
            if line != "c" or seen.exists():
                return
            time.sleep(0.05)

    monkeypatch.setattr(sys, "stderr", Screen())
    monkeypatch.setattr(progress, "PATIENCE", 0)
    mr.Job(waits_for_the_bar).run(mr.text("a\nb\nc\nd\n"), **where)
    assert seen.exists()


def test_an_interrupt_keeps_only_the_users_frames():
    def interrupted(key, value):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        mr.iterate(mr.Job(interrupted), mr.text("a"))
    [line] = caught.value._render_traceback_()
    assert line.startswith("KeyboardInterrupt: The work was stopped in interrupted, line ")
    assert [entry.name for entry in caught.traceback][1:] == ["interrupted"]


def test_a_log_file_gets_no_bar(monkeypatch, tmp_path):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    with (tmp_path / "log").open("w") as log:
        monkeypatch.setattr(sys, "stderr", log)
        mr.Job(mapper=lambda offset, line: time.sleep(0.5)).run(mr.text("a\n"))
    assert (tmp_path / "log").read_text() == ""


def test_importing_and_running_load_no_heavy_library():
    code = (
        "import sys, mrlab as mr; mr.Job().run(mr.text('a'));"
        "print({'pandas', 'matplotlib', 'ipywidgets', 'numpy', 'networkx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
