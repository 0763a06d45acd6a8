collect_ignore = ["course-1"]  # its notebooks and modules are samples, and not tests
