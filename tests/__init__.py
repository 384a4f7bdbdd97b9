"""A package, so that a library which installs a top-level `tests` cannot hide ours."""
