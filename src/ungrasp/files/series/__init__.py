"""Recordings of an object and a tip over time, and cutting them into pushes."""
