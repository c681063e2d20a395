"""Plain data, in SI units, for the page to draw. The playground and the reports share it."""
