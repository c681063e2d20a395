"""Running ROS where it can reach nothing: in a network namespace that has only loopback.

DDS announces itself by multicast, and a test's strokes must never reach a real robot. Each run has
a namespace of its own, so runs do not hear each other, and its processes end when it does.
"""

import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
ENVIRONMENT = Path(os.environ.get("UNGRASP_ROS_VENV", ROOT / ".venv-ros"))

_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child"]
_GET_FLAGS, _SET_FLAGS, _UP, _MULTICAST = 0x8913, 0x8914, 0x1, 0x1000

# UDP alone, since shared memory crosses namespaces, and a killed process leaves its files behind.
# A process that has died is forgotten after 5 s, and not 20.
_PROFILE = """<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors><transport_descriptor>
    <transport_id>udp</transport_id><type>UDPv4</type>
  </transport_descriptor></transport_descriptors>
  <participant profile_name="isolated" is_default_profile="true"><rtps>
    <userTransports><transport_id>udp</transport_id></userTransports>
    <useBuiltinTransports>false</useBuiltinTransports>
    <builtin><discovery_config>
      <leaseDuration><sec>5</sec></leaseDuration>
      <leaseAnnouncement><sec>1</sec></leaseAnnouncement>
    </discovery_config></builtin>
  </rtps></participant>
</profiles>"""


def why_not():
    """Why ROS cannot be run here; empty if it can."""
    if sys.platform != "linux":
        return "ROS is run in a network namespace, which needs Linux"
    if not (ENVIRONMENT / "installed").exists():
        return f"ROS's wheels are not in {ENVIRONMENT}: `make test` installs them, where they exist"
    if not shutil.which("unshare"):
        return "ROS is run in a network namespace, which needs `unshare`, from util-linux"
    tried = subprocess.run([*_UNSHARE, "true"], capture_output=True, text=True)
    return f"no network namespace can be made: {tried.stderr.strip()}" * bool(tried.returncode)


def run_isolated(*arguments, timeout=900):
    """Run the ROS environment's Python with those arguments, and capture what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        (profile := Path(folder, "dds.xml")).write_text(_PROFILE)
        theirs = ("ROS_", "RMW_", "FAST", "AMENT_", "COLCON_", "PYTEST_", "PYTHONPATH")
        settings = {key: value for key, value in os.environ.items() if not key.startswith(theirs)}
        settings |= {"ROS_HOME": folder, "FASTDDS_DEFAULT_PROFILES_FILE": str(profile)}
        settings |= {"PATH": f"{ENVIRONMENT / 'bin'}:{os.environ['PATH']}"}
        command = [*_UNSHARE, sys.executable, __file__, ENVIRONMENT / "bin/python", *arguments]
        return subprocess.run(
            command, env=settings, cwd=ROOT, capture_output=True, text=True, timeout=timeout
        )


def is_isolated():
    """Whether loopback is the only interface that is up."""
    return [name for _, name in socket.if_nameindex() if _flags(name) & _UP] == ["lo"]


def _flags(name, request=_GET_FLAGS, flags=0):
    import fcntl

    with socket.socket() as handle:
        answer = fcntl.ioctl(handle, request, struct.pack("16sH22x", name.encode(), flags))
    return struct.unpack_from("16sH", answer)[1]


if __name__ == "__main__":  # the namespace's first process
    _flags("lo", _SET_FLAGS, _flags("lo") | _UP | _MULTICAST)
    sys.exit(subprocess.call(sys.argv[1:]))
