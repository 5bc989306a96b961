"""The bots of the poker literature, one file each."""
