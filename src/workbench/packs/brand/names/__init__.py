"""Finding brand names in text, however they are disguised."""
