"""Vibration record to diagnosis."""
