"""The two estimators, and the loops that run the formulas on large data."""
