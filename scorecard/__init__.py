"""Make the word "done" checkable."""
