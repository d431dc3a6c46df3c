"""What every command that runs criteria shares: the run, its measurements, approvals and the sandbox."""
