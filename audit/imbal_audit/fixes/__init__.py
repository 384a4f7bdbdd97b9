"""Applies fixes to the bytes of a file, and keeps every other byte."""
