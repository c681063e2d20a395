"""Predicting pushes, and pushing a part to a pose."""
