"""The benchmark behind docs/speed.md."""
