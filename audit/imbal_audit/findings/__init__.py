"""Faults as users see them: placed, named, and filtered by suppressions and baselines."""
