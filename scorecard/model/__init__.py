"""Pure types and rules: names, numbers, targets, verdicts, kinds of finding, the document and errors."""
