"""The exact limit surface: the push kernel, run with the ellipsoid that each motion implies."""
