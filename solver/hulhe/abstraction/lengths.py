"""How many numbers the vector features have. Stored strategies depend on these."""

CLUSTERS = 8
QUANTILES = 8
HISTOGRAM_BINS = 50
GUIDE_CLUSTERS = 32
