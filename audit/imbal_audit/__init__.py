"""Finds resampling leaks and misleading metrics in source code, without running it."""

__version__ = "0.1.0"
