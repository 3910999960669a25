"""Finds where each fact was written."""
