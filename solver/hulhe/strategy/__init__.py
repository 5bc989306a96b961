"""Strategy tables, their HDF5 file, and exports."""
