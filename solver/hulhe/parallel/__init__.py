"""Running jobs on threads, in processes and on a Dask cluster."""
