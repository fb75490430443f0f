"""Decoding, tokenizing and redacting text."""
