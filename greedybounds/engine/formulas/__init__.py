"""Checking a statement that has no measure: floats search in batches, and exact numbers decide."""
