"""What a page says of itself, apart from its text."""
