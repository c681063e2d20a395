"""Validated, immutable data: shapes, scenes, strokes, logs, the robot protocol and errors."""
