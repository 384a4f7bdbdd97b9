- id: imbal-audit
  name: imbal-audit
  description: Find resampling leaks and misleading metrics, in Python files and notebooks
  entry: imbal-audit --force-exclude
  language: python
  types_or: [python, jupyter]
  # One run reads the whole project and uses every core.
  require_serial: true
  # Notes do not fail the hook, and pre-commit would hide them.
  verbose: true
  minimum_pre_commit_version: "2.9.2"
