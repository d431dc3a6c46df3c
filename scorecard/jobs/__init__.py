"""Whole jobs that combine the rooms below: the audit, the hook, authoring, lint and the demo."""
