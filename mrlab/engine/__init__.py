"""The engine. Its main path is two files: read `driver.py`, and then `tasks.py`.

The folders hold what attaches to that path from outside, and `attempts/` puts it together.
"""
