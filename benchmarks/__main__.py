"""`python -m benchmarks [SECTION...]` prints every figure in the docs, or those sections."""

import sys

from benchmarks import (
    accuracy,
    arm,
    calibration,
    crowd,
    freeing,
    gym,
    loop,
    perception,
    playground,
    pusht,
    rehearsal,
    ros,
    speed,
    throwing,
    tools,
    toppling,
)

SECTIONS = {
    "pushes": speed.pushes,
    "commands": speed.commands,
    "memory": speed.memory,
    "measured": accuracy.measured,
    "numerical": accuracy.numerical,
    "simulated": accuracy.simulated,
    **loop.SECTIONS,
    **pusht.SECTIONS,
    **calibration.SECTIONS,
    **crowd.SECTIONS,
    **tools.SECTIONS,
    **freeing.SECTIONS,
    **toppling.SECTIONS,
    **throwing.SECTIONS,
    **playground.SECTIONS,
    **arm.SECTIONS,
    **ros.SECTIONS,
    **perception.SECTIONS,
    **gym.SECTIONS,
    **rehearsal.SECTIONS,
}

if unknown := set(sys.argv[1:]) - set(SECTIONS):
    sys.exit(f"no section {', '.join(unknown)}: choose from {', '.join(SECTIONS)}")
for section in sys.argv[1:] or SECTIONS:
    print(f"\n{section}")
    for name, figure in SECTIONS[section]():
        print(f"  {name:44}{figure}", flush=True)
