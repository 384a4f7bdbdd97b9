"""Finds resampling leaks and misleading metrics in source code, without running it. PYTEST_DONT_REWRITE"""

__version__ = "0.7.0"
