"""Numba loops over the laws: numbers in, numbers and a status out."""
