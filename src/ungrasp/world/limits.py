"""How large the input may be. The size limits also catch millimetres given as metres."""

from ungrasp.kernels import layout

OBJECT_SIZE = (1e-3, 3.0)
"""Least and greatest width of an object, in metres."""
OBSTACLE_SIZE = (1e-4, 20.0)
TABLE_SIZE = (0.01, 100.0)
COORDINATE = layout.COORDINATE_LIMIT
"""Greatest |x| or |y| of a pose or a path, in metres."""
SPEED = 3.0
"""Of the pusher, in m/s."""
ANGLE = layout.ANGLE_LIMIT
"""Greatest |theta| of a pose that is not part of a scene, in radians."""

VERTICES = 20_000
"""In one shape, with its holes."""
HOLES = 1_000
FEET = 1_000
OBJECTS = 2_000
"""And as many obstacles."""
SCENE_BYTES = 4_000_000
MESH_BYTES = 200_000_000
MESH_FACES = 2_000_000
MESH_BODIES = 2_000

TABLE_BYTES = 500_000_000
TABLE_LINES = 2_000_000
CELL_CHARACTERS = 4_000_000
PADDED_POINTS = 30_000_000
"""In a log's paths, once each is padded to the longest."""
