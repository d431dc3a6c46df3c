"""What people and programs read: formats, the dashboard, history and explain. Nothing here runs a command."""
