"""The owner's morning page."""
