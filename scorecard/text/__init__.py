"""Reading and writing text: YAML, shell lines, spreadsheets, globs, files, dates, word search and masking."""
