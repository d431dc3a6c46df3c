"""Pins: what an audit last accepted of each criterion, and the edits since."""
