"""Set mrlab up in .venv, then open the lessons or run the checks.

python3 run.py         open JupyterLab on lesson 1 (other options go to `mrlab start`)
python3 run.py test    run the tests (--all adds the slow ones; other options go to pytest)
python3 run.py lint    check the Python, the JavaScript (which needs Node) and the GitHub workflow
"""

# Only the standard library, and no new syntax: an old Python must get far enough to be told so.

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

OLDEST = (3, 11)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = TOOLS / ("python.exe" if os.name == "nt" else "python")
PIP_OPTIONS = "--quiet --disable-pip-version-check --prefer-binary --constraint constraints.txt"
PYTHON_CHECKS = [
    "ruff check",
    "ruff format --check",
    "mypy",
    "lint-imports",
    "check-jsonschema --builtin-schema vendor.github-workflows "
    ".github/workflows/ci.yml .github/workflows/site.yml",
]
NODE_CHECKS = [  # npx fetches each tool once, into its own cache
    "--package prettier@3.10.3 prettier --check mrlab/views/js jupyter",
    "--package typescript@7.1.2 tsc --checkJs --project tsconfig.json",
]
INSTALLED = VENV / "mrlab-installed"  # what was installed: a fingerprint, then the extras
INSTALLING = VENV / "mrlab-installing"  # left behind by an install that was cut short


def main(arguments: "list[str]") -> int:
    refuse_old_python()
    command, options = (arguments[0], arguments[1:]) if arguments else ("", [])
    if command in ("-h", "--help", "help"):
        print(__doc__)
        return 0
    if command and command not in ("test", "lint") and not command.startswith("-"):
        sys.exit(f"There is no command {command!r}.\n\n{__doc__}")
    if os.environ.get("MRLAB_DATA"):
        os.environ["MRLAB_DATA"] = os.path.abspath(os.path.expanduser(os.environ["MRLAB_DATA"]))
    if command == "test":
        install({"test", "spark"} if "--all" in options else {"test"})
        os.environ["PYTHONHASHSEED"] = "0"
        return python("-m", "pytest", "-n2", "--dist=loadscope", *options)
    if command == "lint":
        install({"test", "lint"})
        return lint()
    install(set())
    return python("-m", "mrlab", "start", str(ROOT / "workspace"), *arguments)


def refuse_old_python() -> None:
    if tuple(sys.version_info[:2]) < OLDEST:
        sys.exit(
            f"mrlab needs Python {OLDEST[0]}.{OLDEST[1]} or newer, and this is "
            f"{sys.version.split()[0]} ({sys.executable}).\nInstall one from python.org and run "
            "this again with it, or use conda: conda env create -f environment.yml"
        )


def install(extras: "set[str]") -> None:
    """Do nothing if .venv is up to date, and start afresh if it cannot be trusted."""
    # Even an editable install copies the files in jupyter/.
    files = [ROOT / "pyproject.toml", ROOT / "constraints.txt", *ROOT.glob("jupyter/**/*.js*")]
    recipe = b"".join(file.read_bytes() for file in sorted(files))
    wanted = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()
    usable = not INSTALLING.exists() and works("import sys")
    recorded = INSTALLED.read_text().split() if usable and INSTALLED.exists() else [""]
    if recorded[:1] == [wanted] and extras <= set(recorded[1:]):
        return
    if not (usable and works("import pip")):
        create_venv()
    extras = extras | set(recorded[1:])
    print("Installing mrlab into .venv. This takes a minute or two, once.", flush=True)
    INSTALLING.touch()
    target = ".[{}]".format(",".join(sorted(extras))) if extras else "."
    status = python("-m", "pip", "install", *PIP_OPTIONS.split(), "-e", target)
    if status == 1 and INSTALLED.exists():  # pip refused, as without a network: .venv is as it was
        INSTALLING.unlink()
    if status:
        sys.exit("The install did not finish. Check the network, then run this again.")
    INSTALLED.write_text(" ".join([wanted, *sorted(extras)]))
    INSTALLING.unlink()


def create_venv() -> None:
    if Path(sys.prefix).resolve() == VENV.resolve():
        sys.exit(".venv must be made again. Run `deactivate`, then run this again.")
    if VENV.exists():
        print(".venv is unfinished or broken, so it is made again.", flush=True)
        shutil.rmtree(VENV)
    VENV.mkdir()
    INSTALLING.touch()
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("Cannot make .venv. On Debian or Ubuntu: sudo apt install python3-venv")


def works(code: str) -> bool:
    try:
        return subprocess.run([str(PYTHON), "-c", code], capture_output=True).returncode == 0
    except OSError:
        return False


def lint() -> int:
    npx = shutil.which("npx")
    if not npx:
        sys.exit("Checking the JavaScript needs Node. On Debian or Ubuntu: sudo apt install npm")
    commands = [[str(TOOLS / tool), *options] for tool, *options in map(str.split, PYTHON_CHECKS)]
    commands += [[npx, "--yes", "--prefer-offline", *check.split()] for check in NODE_CHECKS]
    return max(abs(subprocess.call(command, cwd=ROOT)) for command in commands)


def python(*arguments: str) -> int:
    process = subprocess.Popen([str(PYTHON), *arguments], cwd=ROOT)
    interrupted = False
    while True:
        try:
            status = process.wait()
            return 130 if interrupted and status else status
        except KeyboardInterrupt:  # the child gets it too, and is left to end in its own way
            interrupted = True


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
