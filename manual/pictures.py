"""`python manual/pictures.py` draws the pictures of docs/physics.md, by the library's laws."""

from pathlib import Path

import numpy as np
import shapely

import ungrasp
from ungrasp import mechanics
from ungrasp.throwing import Body, Grip, HandPath, release
from ungrasp.views.canvas import BLUE, GREY, INK, MM, ORANGE, PALE, draw_shape, figure, save, style

BOX = ungrasp.Object(name="box", box=(0.08, 0.06), height=0.03, mass=0.4)
FRICTION = 0.3


def plain(axes, title):
    style(axes, title, "", "")
    axes.set_aspect("equal")
    axes.set_axis_off()


def cones():
    picture = figure(9.6, 3.5)
    scene = ungrasp.Scene(table=ungrasp.Table(friction=0.3), objects=[BOX])
    length, normal = mechanics.friction_length(BOX), np.array([0.0, 1.0])
    for axes, (x, degrees) in zip(
        picture.subplots(1, 3), [(-0.01, 0), (-0.012, 28), (-0.025, -8)], strict=True
    ):
        contact, angle = np.array([x, -0.03]), np.radians(degrees)
        way = np.array([-np.sin(angle), np.cos(angle)])
        tip = contact - scene.pusher.radius * normal
        end = ungrasp.predict(scene, (0, 0, 0), [tip, tip + 0.02 * way])
        draw_shape(axes, BOX.shape.geometry, facecolor=PALE, edgecolor=INK)
        draw_shape(axes, BOX.shape.placed(end), fill=False, edgecolor=GREY, linestyle=":")
        motion = mechanics.motion_cone(contact, normal, FRICTION, length)
        forces = mechanics.friction_cone(normal, FRICTION)
        for edges, colour, name in ((motion, BLUE, "motion"), (forces, ORANGE, "friction")):
            wedge = shapely.Polygon([contact, *(contact + 0.04 * edges)])
            draw_shape(axes, wedge, color=colour, alpha=0.35, label=f"{name} cone")
        arrow = {"arrowstyle": "-|>", "color": INK, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", (contact + 0.034 * way) * MM, contact * MM, arrowprops=arrow)
        draw_shape(axes, shapely.Point(tip).buffer(scene.pusher.radius), color=INK)
        axes.plot(0, 0, "+", color=INK, markersize=10, label="centre of friction")
        sticks = mechanics.sticks(contact, normal, way, FRICTION, length)
        inside = abs(angle) < mechanics.cone_half_angle(FRICTION)
        where = "both" if inside and sticks else f"the {'motion' if sticks else 'friction'} cone"
        plain(axes, f"Inside {where}: it {'sticks' if sticks else 'slips'}")
        axes.set(xlim=(-62, 58), ylim=(-45, 60))
    picture.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return picture


def limit_surfaces():
    picture = figure(7.6, 4)
    feet = BOX.replace(feet=[(-0.036, -0.02), (0.036, -0.02), (0, 0.028)])
    turns = np.linspace(0, 2 * np.pi, 2001)
    for axes, part, title in zip(
        picture.subplots(1, 2), (BOX, feet), ("On its whole base", "On three feet"), strict=True
    ):
        length = mechanics.friction_length(part)
        twists = np.column_stack([np.cos(turns), 0 * turns, np.sin(turns) / length])
        exact = mechanics.exact_wrench(mechanics.support_of(part), twists, 1.0)
        fitted = mechanics.ellipsoid_wrench(twists, 1.0, length)
        axes.fill(exact[:, 0], exact[:, 2] / length, color=PALE)
        axes.plot(exact[:, 0], exact[:, 2] / length, color=BLUE, label="exact")
        axes.plot(fitted[:, 0], fitted[:, 2] / length, "--", color=ORANGE, label="ellipsoid")
        on, normal = (exact[190] / (1, 1, length))[::2], (twists[190] * (1, 1, length))[::2]
        axes.annotate("twist", on, on + 0.4 * normal, arrowprops={"arrowstyle": "<|-", "fc": INK})
        axes.text(0, 0, "at rest", color=INK, ha="center", va="center")
        style(axes, title, "force along x / μmg", "moment / μmgc")
        axes.set(aspect="equal", xlim=(-1.15, 1.45), ylim=(-1.15, 1.15))
    picture.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return picture


def toppling():
    picture = figure(8, 3.2)
    side, work = picture.subplots(1, 2, width_ratios=(1.2, 1))
    width, height = 0.07, 0.24
    balance = mechanics.topple_angle(width / 2, height / 2)
    upright = shapely.box(-width, 0, 0, height)
    for tilt, colour in ((0, PALE), (np.pi / 2, PALE), (balance, ORANGE)):
        tilted = shapely.affinity.rotate(upright, -tilt, origin=(0, 0), use_radians=True)
        draw_shape(side, tilted, facecolor=colour, edgecolor=INK, alpha=0.55)
        side.plot(*np.array(tilted.centroid.coords[0]) * MM, "+", color=INK, markersize=9)
    side.plot([0, 0], [0, 130], ":", color=INK)
    side.axhline(0, color=INK)
    plain(side, f"A 70 x 240 mm carton balances at {np.degrees(balance):.0f}°")
    tilts = np.linspace(0, np.pi / 2, 200)
    rise = width / 2 * np.sin(tilts) + height / 2 * (np.cos(tilts) - 1)
    work.plot(np.degrees(tilts), rise * MM, color=BLUE)
    lift = mechanics.topple_lift(width / 2, height / 2) * MM
    work.plot(np.degrees(balance), lift, "o", color=ORANGE)
    work.axhline(0, color=GREY, linewidth=0.6)
    style(work, f"It rises {lift:.0f} mm, and falls the rest", "tilt [deg]", "its centre [mm]")
    return picture


def releasing():
    picture = figure(8, 2.9)
    bar = Body(mass=0.2, inertia=5e-4, com=(0.1, 0.0))
    grip = Grip(friction=0.8, patch_radius=0.0075, times=[0, 0.05], forces=[80, 0])
    done = release(bar, grip, HandPath(times=[0, 0.05], poses=np.zeros((2, 3))))
    run = done.trajectory(samples=501)
    force, spin = picture.subplots(1, 2)
    force.plot([0, 50], [80, 0], color=INK)
    spin.plot(run.times * 1000, run.states[:, 5], color=INK)
    style(force, "The grip fades", "time [ms]", "force on each pad [N]")
    style(spin, "A bar, held 100 mm off centre", "time [ms]", "spin [rad/s]")
    phases = done.phases().named()
    ends = [start for _, start in phases[1:]] + [0.05]
    colours = {"stick": PALE, "pivot": ORANGE, "slide": BLUE}
    for (name, start), end in zip(phases, ends, strict=True):
        for axes in (force, spin) if name in colours else ():
            axes.axvspan(start * 1000, end * 1000, color=colours[name], alpha=0.5, lw=0, label=name)
    picture.legend(*spin.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return picture


if __name__ == "__main__":
    for draw in (cones, limit_surfaces, toppling, releasing):
        name = f"physics-{draw.__name__.replace('_', '-')}.png"
        (path := Path(__file__).parents[1] / "docs" / "images" / name).unlink(missing_ok=True)
        save(draw(), path)
