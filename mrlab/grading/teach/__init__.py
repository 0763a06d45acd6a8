"""The instructor's side keeps a course in nbgrader's layout, and grades it in a sandbox."""
