"""pytest hooks, fixtures and reports."""
