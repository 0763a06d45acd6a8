"""A saved page replaces another saved page, and no other file unless it is told to."""

import pytest
from click.testing import CliRunner

import mrlab as mr
from mrlab.cli import main

# The first release saved its pages in this form.
RELEASED = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Run</title>
<style></style>
<body class="mrlab-page">
<noscript></noscript>
<main></main>
<script type="application/json" id="data">{}</script>
<script type="module">
showSaved(document.querySelector("main"), JSON.parse(document.getElementById("data").textContent));
</script>
</html>
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_saved_page_is_replaced(tmp_path, newline):
    page = tmp_path / "run.html"
    page.write_text(RELEASED, newline=newline)
    for word in "aardvark", "zebra":
        mr.Job().run(mr.text(word)).show("stepper").save_html(page)
        assert word in page.read_text(encoding="utf-8")


@pytest.mark.parametrize("mine", [b"", b"\xff\xfe", RELEASED.encode()[:150] + b"My course</html>"])
def test_another_file_is_replaced_only_on_request(tmp_path, mine):
    page, run = tmp_path / "index.html", mr.Job().run(mr.text("zebra"))
    page.write_bytes(mine)
    with pytest.raises(mr.OutputError, match="overwrite=True"):
        run.save_html(page)
    assert page.read_bytes() == mine
    assert b"zebra" in run.save_html(page, overwrite=True).read_bytes()


def test_the_command_refuses_another_file_before_it_runs_the_job(tmp_path):
    page = tmp_path / "index.html"
    page.write_text("My course")
    result = CliRunner().invoke(main, ["run", "--html", str(page)])
    assert result.exit_code == 2 and "mrlab did not save it" in result.output
    assert page.read_text() == "My course"
