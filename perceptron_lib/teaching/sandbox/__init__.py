"""Runs a stranger's code within limits."""
