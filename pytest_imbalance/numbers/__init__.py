"""Counts, metric formulas and intervals. Imports only NumPy and SciPy."""
