"""Planning and control for every tool but the bare tip, and for seating and gathering."""
