"""The commands, one thin file each. They import the rest late, so that `--help` is quick."""
