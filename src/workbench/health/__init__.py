"""The checkup: probes, usage, descriptions, drift and overlap."""
