"""What a simulated crop looks like: its plants, its colours and its light."""

from dataclasses import dataclass
from typing import Self

import numpy as np

Colour = tuple[float, float, float]

# Each ramp is sampled anywhere along its length.
LEAVES = ((30, 95, 40), (70, 150, 85), (75, 135, 45), (135, 185, 65), (175, 180, 70))
RIPENING = ((165, 205, 135), (185, 205, 105), (210, 200, 90), (220, 180, 75), (220, 180, 125))
# Some varieties have purple, brown or almost white hulls.
HULLS = ((105, 70, 85), (150, 100, 65), (190, 150, 120), (225, 225, 195))
GROUNDS = ((18, 18, 14), (70, 80, 85), (55, 45, 35), (60, 85, 35), (125, 105, 75), (150, 160, 170))


@dataclass(frozen=True)
class Look:
    """Lengths are in metres, angles in radians from the vertical, and colours RGB."""

    tillers_m2: float = 280
    headed: float = 1.0
    row_m: float = 0.28
    hill_m: float = 0.14
    spread: float = 0.2
    lean: tuple[float, float] = (0.03, 0.02)
    leaf_m: float = 0.28
    leaf_width_m: float = 0.011
    leaf_bend: float = 0.7
    leaves_per_tiller: float = 4.5
    straw_share: float = 0.04
    panicle_m: float = 0.16
    panicle_radius_m: float = 0.005
    grain_m: float = 0.006
    droop: float = 1.1
    openness: float = 0.04
    exsertion_m: float = 0.06
    leaf: Colour = (70, 135, 50)
    panicle: Colour = (215, 195, 95)
    ground: Colour = (60, 52, 40)
    shade_m: float = 0.4
    sun: float = 0.3
    gloss: float = 0.2

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """Any crop from compact, erect japonica to open, drooping indica, at any stage."""
        u = rng.uniform

        def along(ramp: tuple[Colour, ...], position: float, jitter: float) -> Colour:
            steps = np.linspace(0, 1, len(ramp))
            red, green, blue = (
                float(np.interp(position, steps, band) * rng.normal(1, jitter))
                for band in zip(*ramp, strict=True)
            )
            return red, green, blue

        ripeness = u()
        indica = rng.random() < 0.42
        lean_x, lean_y = rng.normal(0, rng.choice([0.05, 0.15, 0.3]), 2)
        return cls(
            tillers_m2=u(40, 190) if indica else u(110, 520),
            headed=float(rng.choice([0, u(0.1, 1), 1], p=[0.06, 0.16, 0.78])),
            row_m=u(0.18, 0.34),
            hill_m=u(0.1, 0.22),
            spread=u(0.1, 0.3),
            lean=(lean_x, lean_y),
            leaf_m=u(0.32, 0.55) if indica else u(0.18, 0.36),
            leaf_width_m=u(0.012, 0.024) if indica else u(0.007, 0.015),
            leaf_bend=u(0.3, 1.4) if indica else u(0.1, 1.1),
            leaves_per_tiller=u(4, 10) if indica else u(3, 7),
            straw_share=u() ** 3 * 0.45 * ripeness,
            panicle_m=u(0.2, 0.34) if indica else u(0.11, 0.21),
            panicle_radius_m=u(0.003, 0.008),
            grain_m=u(0.008, 0.012) if indica else u(0.005, 0.007),
            droop=u(1.0, 2.6) if indica else u(0.05, 0.9) + ripeness * u(0, 1.5),
            openness=u(0.05, 0.3) if indica else u() ** 2 * 0.14,
            exsertion_m=u(-0.03, 0.14),
            leaf=along(LEAVES, u(0, 0.6 + 0.4 * ripeness) + 0.15 * indica, 0.08),
            panicle=along(HULLS if rng.random() < 0.08 else RIPENING, ripeness, 0.04),
            ground=along(GROUNDS, u() ** 1.7, 0.08),
            shade_m=u(0.16, 0.6),
            sun=float(rng.choice([0, u(0.2, 0.8)])),
            gloss=u() ** 2 * 0.7,
        )
