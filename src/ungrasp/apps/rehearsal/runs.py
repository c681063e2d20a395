"""What is kept of one run."""

from enum import StrEnum
from typing import NamedTuple


class Cause(StrEnum):
    """Why a run failed. Of several, it is the first here. Journals store these words."""

    CRASHED = "crashed"
    ERROR = "error"
    DECLINED = "declined"
    OFF_TABLE = "off the table"
    FELL = "fell over"
    COLLISION = "collision"
    FORCE = "force limit"
    ARM = "arm limit"
    DISTURBED = "disturbed"
    BUDGET = "out of strokes"
    STALLED = "stalled"
    NO_PLAN = "no plan"
    SURPRISE = "unexpected motion"
    UNSEEN = "no steady reading"
    NOT_TOPPLED = "not toppled"
    NOT_SEATED = "not seated"
    TRAPPED = "tool trapped"
    GAVE_UP = "gave up"
    FALSE_SUCCESS = "false success"
    TOUCHING = "ended touching"


class Run(NamedTuple):
    """One attempt at the task.

    Attributes:
        seed: With the job, it decides everything.
        cause: None for a success.
        reason: What went wrong, in words.
        time: Seconds on the robot's clock: moving, lifting, stopping and waiting for the camera.
        strokes: How many the robot was given.
        fingerprint: A hash of every stroke and of the true end state, to the last bit.
    """

    seed: int
    cause: Cause | None
    reason: str = ""
    time: float = 0.0
    strokes: int = 0
    fingerprint: str = ""

    @property
    def is_final(self) -> bool:
        """False if the machine may be to blame, as when memory ran out. It is then made again."""
        return self.cause not in (Cause.CRASHED, Cause.ERROR)
