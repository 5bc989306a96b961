"""Finding a player by its name, and measuring whichever kind it turns out to be."""
