"""Rosters, downloads and sheets from a learning management system (LMS)."""
