"""Checks that raise an error where Hadoop would silently give a wrong answer."""
