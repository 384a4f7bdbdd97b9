"""Evaluations, folds, thresholds and strategies."""
