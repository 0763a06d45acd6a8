collect_ignore = ["course-1", "views-1.ipynb"]  # these are samples, and not tests
