"""The route planner's loops. A route is a chain of arcs, each a push with a sticking contact."""
