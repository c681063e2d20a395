"""`ros2 run ungrasp_ros node SCENE` is `ungrasp ros SCENE`."""

import sys

from ungrasp import cli


def main():
    sys.argv.insert(1, "ros")
    cli.main()
