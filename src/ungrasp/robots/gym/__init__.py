"""Importing this registers `ungrasp/PushT-v0` and `ungrasp/Scene-v0` with Gymnasium."""

from ungrasp.world.extras import require_extra

_gymnasium = require_extra("gymnasium", "gym")

for _name in ("PushT", "Scene"):
    _gymnasium.register(
        id=f"ungrasp/{_name}-v0",
        entry_point=f"{__name__}.{_name.lower()}:{_name}Env",
        vector_entry_point=f"{__name__}.{_name.lower()}:{_name}VectorEnv",
        max_episode_steps=300,
    )
