"""A fit's learned correction, applied along a path between calls of the push kernel."""
