"""Exact arithmetic, and running an unchanged measure again in it."""
