"""The interpreter: follows rows through a project and leaves a trace for the rules."""
