"""Finding enrolled marks in pictures."""
