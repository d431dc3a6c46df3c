"""The example fleet."""
