from setuptools import setup

NAME = "ungrasp_ros"

setup(
    name=NAME,
    version="0.1.0",
    packages=[NAME],
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/config", ["config/ungrasp.yaml"]),
        (f"share/{NAME}/launch", ["launch/ungrasp.launch.py"]),
        (f"share/{NAME}/rviz", ["rviz/ungrasp.rviz"]),
    ],
    entry_points={
        "console_scripts": [f"node = {NAME}.node:main", f"moveit_robot = {NAME}.moveit_robot:main"]
    },
)
