"""What `mrlab site` publishes, and what it does when it cannot. browser/test_site.py uses one."""

import hashlib
import json
import shutil
import zipfile
from pathlib import Path

import pytest

import mrlab as mr
from mrlab.cli.site import building, contents, downloads, runtime
from mrlab.cli.site.site_folder import SiteFolder
from tests.grading import classroom
from tests.grading.classroom import NAME

WHEEL = "lark-1.0-py3-none-any.whl"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return classroom.small_course(tmp_path_factory.mktemp("released") / "course")


@pytest.fixture
def course(released, tmp_path):
    return Path(shutil.copytree(released, tmp_path / "course"))


@pytest.fixture
def distribution(tmp_path, monkeypatch):
    """A folder that is laid out as Pyodide's full distribution is, and one wheel from PyPI."""
    folder = tmp_path / "full" / "pyodide"
    folder.mkdir(parents=True)
    depends = {"pandas": ["python_dateutil"], "python-dateutil": [], "scipy": []}
    packages = {}
    for name, needs in (depends | {"matplotlib": [], "regex": []}).items():
        (folder / f"{name}.whl").write_text(name)
        sha256 = hashlib.sha256(name.encode()).hexdigest()
        packages[name] = {"file_name": f"{name}.whl", "depends": needs, "sha256": sha256}
    lock = {"info": {"abi_version": "2026_0"}, "packages": packages}
    (folder / runtime.LOCK).write_text(json.dumps(lock))
    for name in "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", WHEEL:
        (folder / name).write_text(name)
    monkeypatch.setattr(downloads, "wheels", lambda: [folder / WHEEL])
    monkeypatch.setattr(downloads, "interpreter", lambda: folder)
    return folder


def packages_in(folder):
    packages = json.loads((folder / runtime.LOCK).read_bytes())["packages"]
    return {name for name, entry in packages.items() if (folder / entry["file_name"]).exists()}


def build(folder, **files):
    with SiteFolder(folder).replaced() as new:
        new.mkdir()
        for name, text in files.items():
            (new / name).write_text(text)


def test_a_course_publishes_its_release_and_none_of_its_secrets(course):
    (course / "release" / NAME / "answers.txt").write_text("by hand")
    files, notes = contents.site_files(course, with_data=False)
    assert [path for path in files if path.startswith(("assignments/", "data"))] == [
        f"assignments/{NAME}/{NAME}.ipynb",
        f"assignments/{NAME}/problems_01_first_jobs.json",
    ]
    assert "answers.txt is left out" in notes[0] and "--data" in notes[1]
    assert f"../assignments/{NAME}/{NAME}.ipynb" in files[contents.INDEX].decode()
    for secret in b"the same in every test run", b"BEGIN SOLUTION", b".mark(":
        assert [path for path in files if secret in files[path]] == []


def test_a_release_that_was_edited_is_refused(course):
    shutil.copy(course / "source" / NAME / f"{NAME}.ipynb", course / "release" / NAME)
    with pytest.raises(mr.MapReduceError, match="might hold an answer"):
        contents.site_files(course, with_data=False)


def test_personal_copies_are_not_published(course):
    (course / "source" / NAME / "private").mkdir()
    (course / "source" / NAME / "private" / "students.txt").write_text("student-1\n")
    classroom.mrlab("course", "release", course)
    assert (course / "personal" / "student-1" / NAME).is_dir()
    with pytest.raises(mr.MapReduceError, match="no released assignment that all students share"):
        contents.site_files(course, with_data=False)


def test_an_assignment_whose_release_was_taken_away_is_not_published(course):
    shutil.rmtree(course / "release" / NAME)
    with pytest.raises(mr.MapReduceError, match="no released assignment"):
        contents.site_files(course, with_data=False)


def test_real_data_comes_with_its_credits(real_data):
    files, notes = contents.site_files(None, with_data=True)
    assert (
        contents.real_data()["flatland/pg201.txt"]
        == (real_data / "flatland/pg201.txt").read_bytes()
    )
    assert b"Gutenberg" in files["data-credits.txt"] and notes == []


def test_without_the_distribution_pandas_is_left_to_pyodide(distribution, tmp_path):
    [note] = runtime.write(tmp_path / "out", {}, None)
    assert "Pyodide's own server" in note
    assert packages_in(tmp_path / "out") == {"lark", "mrlab"}
    with zipfile.ZipFile(next((tmp_path / "out").glob("mrlab-*.whl"))) as wheel:
        assert "mrlab/views/js/stepper.js" in wheel.namelist()
        assert [name for name in wheel.namelist() if name.endswith((".ipynb", ".pyc"))] == []


@pytest.mark.parametrize("archive", [None, "bztar", "zip"])
def test_the_distribution_gives_pandas_and_only_what_it_needs(distribution, tmp_path, archive):
    if archive:
        distribution = Path(shutil.make_archive(tmp_path / "full", archive, distribution.parent))
    assert runtime.write(tmp_path / "out", {}, distribution) == []
    wanted = {"lark", "mrlab", "matplotlib", "pandas", "python-dateutil", "regex"}
    assert packages_in(tmp_path / "out") == wanted


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("pandas.whl", None, "lacks pandas.whl"),
        ("pandas.whl", "cut short", "pandas.whl is damaged"),
        (runtime.LOCK, None, "not a distribution of Pyodide"),
        (runtime.LOCK, '{"info": {"abi_version": "2024_0"}}', "another version of Pyodide"),
    ],
)
def test_a_failed_build_says_why_and_leaves_the_older_site(
    distribution, tmp_path, name, content, message
):
    folder = tmp_path / "www" / "site"
    build(folder, page="old")
    (distribution / name).unlink()
    if content:
        (distribution / name).write_text(content)
    with pytest.raises(mr.DataError, match=message):
        building.build(folder, {}, {}, distribution)
    assert (folder / "page").read_text() == "old" and list(folder.parent.iterdir()) == [folder]


def test_a_rebuild_keeps_added_files_and_drops_its_own_old_ones(tmp_path):
    folder = tmp_path / "site"
    build(folder, page="old", stale="old")
    (folder / "CNAME").write_text("mine")
    build(folder, page="new")
    found = {path.name: path.read_text() for path in folder.glob("[!.]*")}
    assert found == {"page": "new", "CNAME": "mine"}
    with pytest.raises(mr.OutputError, match="You added"):
        build(folder, CNAME="theirs")
    assert (folder / "CNAME").read_text() == "mine"


def test_a_folder_with_other_files_is_refused(course):
    assert "would be published" in classroom.mrlab("site", course, fails=True)
    assert (course / "course.json").exists()


def test_a_download_is_checked_and_cached(tmp_path, monkeypatch):
    """pip is given a folder in place of its index."""
    index = tmp_path / "index"
    index.mkdir()
    with zipfile.ZipFile(index / WHEEL, "w") as wheel:
        wheel.writestr("lark-1.0.dist-info/METADATA", "Name: lark\nVersion: 1.0\n")
        wheel.writestr("lark-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    for name, value in ("PIP_NO_INDEX", 1), ("PIP_FIND_LINKS", index), ("MRLAB_CACHE", tmp_path):
        monkeypatch.setenv(name, str(value))
    monkeypatch.setitem(downloads.PINS, "wheels", {WHEEL: "0" * 64})
    with pytest.raises(mr.DataError, match="wrong checksum"):
        downloads.wheels()
    assert list((tmp_path / "site").iterdir()) == []
    downloads.PINS["wheels"][WHEEL] = downloads.sha256(index / WHEEL)
    [cached] = downloads.wheels()
    (index / WHEEL).unlink()
    assert downloads.wheels() == [cached]
    cached.write_text("damaged")
    with pytest.raises(mr.DataError, match=f"needs {WHEEL}, but the download failed"):
        downloads.wheels()


def test_without_npm_the_build_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("MRLAB_CACHE", str(tmp_path))
    with pytest.raises(mr.DataError, match="needs npm"):
        downloads.interpreter()


def test_the_pins_are_for_the_kernel_that_is_installed():
    from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION

    assert downloads.PINS["pyodide"] == PYODIDE_VERSION
