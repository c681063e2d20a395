"""The kernels of throwing: the release, its derivatives, and the search for a throw."""
