"""The cameras that Panicle knows by name. docs/flying.md gives the sources of their figures."""

from __future__ import annotations

from dataclasses import dataclass

# For a camera whose shortest time between photos is not known.
USUAL_INTERVAL_S = 2.0


@dataclass(frozen=True)
class Camera:
    """A camera at its usual photo size. `models` are the names that it writes into its photos."""

    title: str
    models: tuple[str, ...]
    size_px: tuple[int, int]
    sensor_width_mm: float
    focal_mm: float
    interval_s: float = USUAL_INTERVAL_S

    @property
    def focal_px(self) -> float:
        return self.focal_mm / self.sensor_width_mm * self.size_px[0]


def _zenmuse_p1(focal_mm: int) -> Camera:
    return Camera(f"DJI Zenmuse P1, {focal_mm} mm", ("ZenmuseP1",), (8192, 5460), 36, focal_mm, 0.7)


CAMERAS = {
    "air-2s": Camera("DJI Air 2S", ("FC3411",), (5472, 3648), 13.2, 8.1),
    "mavic-2-pro": Camera("DJI Mavic 2 Pro", ("L1D-20c",), (5472, 3648), 13.2, 10.3),
    "mavic-3": Camera("DJI Mavic 3", ("L2D-20c",), (5280, 3956), 17.3, 12.29),
    "mavic-3e": Camera("DJI Mavic 3E", ("M3E", "M3M"), (5280, 3956), 17.3, 12.3),
    "mini-2": Camera("DJI Mini 2", ("FC7303",), (4000, 3000), 6.3, 4.49),
    "mini-3-pro": Camera("DJI Mini 3 Pro, 12 MP", ("FC3582",), (4032, 3024), 9.7, 6.72),
    "mini-4-pro": Camera("DJI Mini 4 Pro, 12 MP", ("FC8482",), (4032, 3024), 9.7, 6.88),
    "phantom-4-pro": Camera("DJI Phantom 4 Pro", ("FC6310", "FC6310S"), (5472, 3648), 13.2, 8.8),
    "phantom-4-rtk": Camera("DJI Phantom 4 RTK", ("FC6310R",), (5472, 3648), 13.2, 8.8, 2.5),
    "sentera-65r": Camera("Sentera 65R", (), (9344, 7000), 29.9, 27.4, 0.3),
    "sony-rx1r-ii": Camera("Sony RX1R II", ("DSC-RX1RM2",), (7952, 5304), 35.9, 35, 1),
    "yuneec-e90": Camera("Yuneec E90", ("E90",), (5472, 3648), 13.3, 8.29, 1.3),
    "zenmuse-p1-24": _zenmuse_p1(24),
    "zenmuse-p1-35": _zenmuse_p1(35),
    "zenmuse-p1-50": _zenmuse_p1(50),
}
# These drones have no RTK, and most of them do not say so in their photos.
PLAIN_GPS = tuple(
    CAMERAS[name]
    for name in (
        "air-2s",
        "mavic-2-pro",
        "mavic-3",
        "mini-2",
        "mini-3-pro",
        "mini-4-pro",
        "phantom-4-pro",
    )
)


def camera_of_model(model: str, focal_mm: float | None = None) -> Camera | None:
    """The camera that writes this name into its photos, and has about this lens.

    A drone's second camera has the same name, but another lens and sensor.
    """
    for camera in CAMERAS.values():
        named = model.casefold() in map(str.casefold, camera.models)
        if named and 0.7 < (focal_mm or camera.focal_mm) / camera.focal_mm < 1.4:
            return camera
    return None
