"""How single photos are scaled and placed."""

from __future__ import annotations

from dataclasses import dataclass

from .spec import Options, Spec, option


@dataclass(frozen=True)
class PhotoOptions(Options):
    canopy_m: float | None = option(
        Spec(
            "number",
            "Height of the crop (m)",
            "A photo's area is measured at the canopy. Needed unless the footprint is given.",
            (0, 2.5),
            advanced=False,
        )
    )
    footprint_m2: float | None = option(
        Spec(
            "number",
            "Known footprint (m²)",
            "The area of canopy in each whole photo, in place of its height and lens.",
            (0.01, 1000),
            advanced=False,
        )
    )
    height_m: float | None = option(
        Spec(
            "number",
            "Flying height (m)",
            "Above the field's soil, in place of each photo's height above take-off.",
            (0.3, 100),
        )
    )
    centre: float = option(
        Spec(
            "number",
            "Central crop",
            "The middle share of each photo's width and height to count in, such as 0.7.",
            (0.1, 1),
        ),
        1.0,
    )
    without_angles: str = option(
        Spec(
            "choice",
            "Photos that record no camera angles",
            "With judge, one is left out if its leaves shrink from side to side, as in an oblique "
            "view. Choose straight-down if you know that the camera looked straight down.",
            choices=("judge", "straight-down"),
        ),
        "judge",
    )
    assign: str = option(
        Spec(
            "choice",
            "Assign photos to plots by",
            "With auto, by the names of sub-folders or of files if any fits a plot, and else by "
            "position.",
            choices=("auto", "position", "folder", "file"),
        ),
        "auto",
    )
