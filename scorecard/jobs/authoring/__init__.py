"""Writing criteria: a first workspace, one more criterion, an imported table, and the schema for editors."""
