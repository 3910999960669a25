"""Renders, caches and writes the pages, and makes the files that draw on many. Nothing here needs MkDocs."""
