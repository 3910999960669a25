"""The adapter for MkDocs, and the only code that imports it."""
