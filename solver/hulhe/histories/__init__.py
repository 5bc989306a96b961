"""Hand records, in and out."""
