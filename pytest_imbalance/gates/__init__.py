"""Verdicts as plain data, and the `assert_*` functions that reach them."""
