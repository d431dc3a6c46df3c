"""`scorecard measure`: the common numbers, with no script to write. A missing source is an error, never 0."""
