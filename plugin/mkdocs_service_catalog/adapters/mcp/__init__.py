"""Answers an assistant's questions about the catalog. It only reads."""
