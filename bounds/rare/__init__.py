"""Subset simulation, which follows an unchanged measure far into its tail."""
