"""How a command can end."""

CLEAN, FAILED, WRONG_USAGE, UNVERIFIED, FAULT = range(5)
