"""Move objects without gripping them. SI units and radians throughout, with z up."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ungrasp.files.mesh import load_mesh as load_mesh
    from ungrasp.files.scene import load_scene as load_scene
    from ungrasp.pushing.prediction import predict as predict
    from ungrasp.pushing.simulation import simulate as simulate

# Names resolve on first use, so that a command pays only for the libraries that it needs.
_MODULES = {
    "files.mesh": ["load_mesh"],
    "files.scene": ["load_scene"],
    "pushing.interference": ["Blocked"],
    "pushing.prediction": ["predict"],
    "pushing.simulation": ["Mode", "Simulation", "Status", "simulate"],
    "world.cell": ["Camera", "Gripper", "Pusher", "Table", "Task"],
    "world.errors": ["Declined", "Error", "InvalidInput"],
    "world.mesh": ["Mesh"],
    "world.objects": ["Object", "Obstacle"],
    "world.region": ["Region"],
    "world.scene": ["Scene"],
    "world.surfaces": ["SURFACES"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
_LAYERS = ("mechanics", "robots", "views")
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _LAYERS:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, *_LAYERS]
