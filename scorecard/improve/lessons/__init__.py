"""What an agent has learnt. Memory that never forgets poisons it, so every lesson is only leased."""
