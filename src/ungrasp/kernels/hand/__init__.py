"""From a hand's poses to the polynomials and the table that the release kernels read."""
