"""The one gate through which an agent changes itself."""
