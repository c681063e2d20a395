"""A scene from above, in the colours of the library's other pictures."""

import shapely
from PIL.ImageColor import getrgb

from ungrasp.robots.gym.pictures import Easel, Layer
from ungrasp.robots.gym.task import Task
from ungrasp.views.canvas import BLUE, GREY, INK, ORANGE, PALE
from ungrasp.world.shape import Shape

_BORDER = 0.05
"""Round the table, as a share of its longer side."""


def easel(task: Task, pixels: int) -> Easel:
    """Its moving layers are the goals, the objects and the tool. Its longer side has `pixels`."""
    (x0, y0, x1, y1), scene = task.table, task.scene
    blue, grey, ink, orange, pale = map(getrgb, (BLUE, GREY, INK, ORANGE, PALE))
    light = tuple((own + 2 * 255) // 3 for own in blue)
    step = (1 + 2 * _BORDER) * max(x1 - x0, y1 - y0) / pixels
    border = _BORDER * max(x1 - x0, y1 - y0)
    # Video codecs want even sides.
    width, height = (max(2 * round((side / 2 + border) / step), 2) for side in (x1 - x0, y1 - y0))
    fixed = [Layer(Shape(shapely.box(*task.table)), pale, grey, step)]
    fixed += [Layer(each.shape, grey, grey) for each in scene.obstacles]
    moving = [Layer(scene.objects[i].footprint, pale, blue, 1.5 * step) for i in task.movers]
    for index, part in enumerate(scene.objects):
        fill = light if index in task.movers else grey if part.keep_still else (255, 255, 255)
        moving.append(Layer(part.footprint, fill, ink, step))
    moving.append(Layer(scene.pusher.footprint, orange, orange, 0.0, step / 2))
    x, y, across, down = (x0 + x1) / 2, (y0 + y1) / 2, width * step / 2, height * step / 2
    return Easel(fixed, moving, (x - across, y + down, x + across, y - down), (width, height), step)
