"""The site as MkDocs, another generator and an assistant take it."""
