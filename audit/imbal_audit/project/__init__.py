"""Finds the files of a project, chooses those that can matter, and has them analysed."""
