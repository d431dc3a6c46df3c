"""The commands under `scorecard improve`."""
