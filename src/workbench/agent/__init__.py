"""The loop, the local planner, skills and batches."""
