"""What a call in a transcript says about its tool."""
