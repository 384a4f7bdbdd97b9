"""Benchmarks. `python -m benchmarks` reruns them all."""
