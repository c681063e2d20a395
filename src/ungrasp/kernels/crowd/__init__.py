"""Many contacts: a tool, the objects that it moves, those that they move, and fixed obstacles."""
