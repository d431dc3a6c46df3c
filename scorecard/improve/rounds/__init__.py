"""Every round of work is closed with evidence."""
