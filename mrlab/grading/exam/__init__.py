"""Writes exam papers in several variants, with worked keys that come from real runs.

Start reading at `variants.py`. Each module in `kinds/` makes one kind of question.
"""
