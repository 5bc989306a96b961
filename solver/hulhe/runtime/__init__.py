"""What every package needs: errors, progress, memory, signals and users' plugins."""
