"""Cases, scorers, statistics and comparison."""
