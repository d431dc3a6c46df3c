"""What the owner and the agents keep on disk: settings, cards, their scripts and their secrets."""
