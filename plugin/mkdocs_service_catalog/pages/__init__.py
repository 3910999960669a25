"""One module for each kind of page: its addresses and its data."""
