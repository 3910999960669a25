"""The parts of documents that several kinds of page share, or that are large. A view computes; a template lays out."""
