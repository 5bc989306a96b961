"""What every room needs: errors, files, the cache, compilation, progress and threads."""
