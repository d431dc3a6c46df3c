"""The file that `--output` names."""
