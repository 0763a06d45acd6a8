import inspect
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import mrlab as mr
from mrlab import grading
from tests.grading import classroom, test_platforms
from tests.manual import PAGES, ROOT, commands, samples

# Their commands are run by test_launcher.py and test_install.py.
INSTALLING = "README.md", "install.md"
# browser/test_teaching_page.py follows teaching.md, which needs a browser.
# grading/test_tutorial.py follows problems.md.
FOLLOWED = "teaching.md", "problems.md"
WITH_SAMPLES = [page for page in PAGES if samples(page) and page.name not in FOLLOWED]


def hand_in_on_canvas():
    files = {"one_101_9001_work.ipynb": classroom.solved(Path("course"))}
    test_platforms.zipped(Path("submissions.zip"), files)
    Path("sheet.csv").write_text(test_platforms.CANVAS)


def run(words, **options):
    program = shutil.which(words[0], path=sysconfig.get_path("scripts"))
    done = subprocess.run([program, *words[1:]], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr


def run_sample(words, request):
    """With whatever the page says has happened meanwhile."""
    if words[0] == "cd":
        return os.chdir(words[1])
    if words[:3] == ["mrlab", "course", "import"]:
        hand_in_on_canvas()
    if words[:3] == ["mrlab", "course", "grade"] and not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")
    if words[:3] == ["mrlab", "data", "fetch"]:
        request.getfixturevalue("real_data")
    return run([word.replace("/srv/", os.path.abspath("..") + os.sep) for word in words])


@pytest.mark.parametrize("page", WITH_SAMPLES, ids=lambda page: page.name)
def test_the_samples_of_a_page_run_in_turn(page, tmp_path, monkeypatch, request, capsys):
    """The samples make their own assertions. A text block is what the sample before it prints."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, code in samples(page):
        assert language in ("python", "sh", "text")
        printed = capsys.readouterr().out
        if language == "text":
            assert printed.strip() == code.strip()
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif page.name not in INSTALLING:
            for words in commands(code):
                run_sample(words, request)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)


def test_the_readme_lists_every_page_and_the_reference_every_name():
    readme, reference = ((ROOT / n).read_text("utf-8") for n in ("README.md", "docs/api.md"))
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    assert [name for name in mr.__all__ if f"`mr.{name}`" not in reference] == []


def test_help_on_each_public_name_gives_an_example():
    """The examples themselves are run as doctests."""
    modules = [mr, mr.datasets, mr.hive, mr.pig, mr.testing, grading]
    things = [getattr(module, name) for module in modules for name in module.__all__]
    plots = inspect.getmembers(mr.plots, inspect.isfunction)
    things += [f for name, f in plots if f.__module__ == "mrlab.plots" and name[0] != "_"]
    things += [mr, mr.hive, mr.pig, mr.plots, mr.examples]
    assert [thing for thing in things if ">>>" not in (thing.__doc__ or "")] == []
