"""pyproject.toml declares what mrlab imports, and constraints.txt holds only versions."""

import ast
import re
import sys
import tomllib

from tests.manual import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def names(requirements):
    return {re.match(r"[\w-]+", requirement)[0].lower() for requirement in requirements}


def packages_imported_by(path):
    modules = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.append(node.module)
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    return {package.lower().replace("_", "-") for package in packages} - {"mrlab"}


def test_every_package_that_mrlab_imports_is_declared():
    extras = PROJECT["optional-dependencies"]
    for_users = [extras[name] for name in ("mrjob", "parquet", "site", "spark", "teach")]
    declared = names(PROJECT["dependencies"]).union(*map(names, for_users))
    imported = set().union(*map(packages_imported_by, ROOT.glob("mrlab/**/*.py")))
    imported = {{"pil": "pillow"}.get(package, package) for package in imported}
    assert "anywidget" in imported
    assert imported - declared == set()


def test_the_constraints_are_plain_versions():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+", line)] == []
