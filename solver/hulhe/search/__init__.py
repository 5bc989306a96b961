"""Players who solve spots as they play."""
