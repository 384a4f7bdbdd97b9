"""Parsing with libcst, and lowering to the small form that the interpreter reads."""
