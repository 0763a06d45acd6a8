"""Settings for nbgrader's own tools. Run those in this folder."""

c = get_config()  # noqa: F821
c.ClearSolutions.code_stub = {"python": "# Your code here"}
c.OverwriteCells.add_missing_cells = True
c.ClearHiddenTests.enforce_metadata = False
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
