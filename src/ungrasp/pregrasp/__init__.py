"""Before the grasp: whether an object can be picked up as it lies."""
