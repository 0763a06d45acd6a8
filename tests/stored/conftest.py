collect_ignore = ["course-1", "workspace-1", "views-1.ipynb"]  # these are samples, and not tests
