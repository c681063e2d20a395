"""The stretch of a part's outline that a tip can slide along during one push."""

import numpy as np

from ungrasp.pushing.planning.contacts import Contacts
from ungrasp.world.arrays import Array

_SPAN = np.arange(-80, 81)
"""The sites that are looked at, from the middle one."""


class Face:
    """The outline to either side of one site, by the shift along it. Points are complex.

    Attributes:
        low, high: The shifts between which every contact has room.
    """

    def __init__(self, contacts: Contacts, site: float, need: float) -> None:
        own, figures, middle = contacts.sites[int(site)], contacts.figures, len(_SPAN) // 2
        self._around = own["first"] + (int(site) - own["first"] + _SPAN) % own["count"]
        sites = contacts.sites[self._around]
        self.normals = sites["nx"] + 1j * sites["ny"]
        self.tips = sites["px"] + 1j * sites["py"] - figures["radius"] * self.normals
        self.tips += complex(*contacts.pivot)
        self.shifts = (_SPAN - site % 1) * figures["spacing"]
        good = sites["room"] >= min(need, own["room"])
        good &= (self.normals / self.normals[middle]).real > 0.7
        good[[0, -1]] = False
        self.low = min(self.shifts[middle + 1 - good[middle::-1].argmin()], 0.0)
        self.high = max(self.shifts[middle - 1 + good[middle:].argmin()], 0.0)

    def shift_of(self, tip: complex) -> tuple[float, float]:
        """The shift of the contact that is nearest to a tip, and how far that is."""
        nearest = np.abs(self.tips - tip).argmin()
        away = (tip - self.tips[nearest]) / self.normals[nearest]
        return self.shifts[nearest] - away.imag, abs(away)

    def shift_to(self, site: float) -> float | None:
        """The shift of another site; None if it is far off."""
        (places,) = np.nonzero(self._around == int(site))
        return self.shifts[places[np.abs(_SPAN[places]).argmin()]] if len(places) else None

    def place(self, course: Array, shifts: Array) -> tuple[Array, Array]:
        """The tips and the normals (..., K), at shifts (..., K) on a part at the poses (K, 3)."""
        turns = np.exp(1j * course[:, 2])
        tips, normals = (np.interp(shifts, self.shifts, each) for each in (self.tips, self.normals))
        return course[:, 0] + 1j * course[:, 1] + turns * tips, turns * normals


def as_points(numbers: Array) -> Array:
    """Complex numbers (...) as points (..., 2)."""
    return numbers.view(float).reshape(*numbers.shape, 2)
