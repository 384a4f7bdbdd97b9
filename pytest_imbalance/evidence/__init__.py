"""Evaluations, thresholds, row identity and leak proofs."""
