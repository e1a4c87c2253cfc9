"""Cuts a small picture from the middle of a plot, with the boxes that were counted there."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ..counting.plots import Plots
from ..imagery.orthomosaic import open_orthomosaic
from ..layers.layer import Layer
from ..layers.point_layer import open_points
from ..options import ImageryOptions

SIDE_PX, GSD_MM = 480, 1.25
PINK = (149, 45, 255)
# With colour at full resolution, or thin boxes would fade.
JPEG = (
    cv2.IMWRITE_JPEG_QUALITY,
    88,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
)


@dataclass(frozen=True)
class Chip:
    row: int
    url: str


def cut_chips(
    ortho: str, imagery: ImageryOptions, points: str, layer: Layer, rows: Sequence[int]
) -> list[Chip]:
    panicles, chips = open_points(points), []
    with open_orthomosaic(ortho, imagery, GSD_MM, np.inf) as mosaic:
        plots = Plots.of(layer, mosaic.ground)
        plots.require_overlap(mosaic.outline(), ortho)
        for row in rows:
            seen = mosaic.to_pixels(plots.shapes[row].intersection(mosaic.outline()))
            if not shapely.area(seen):
                continue
            corner = (
                shapely.get_coordinates(shapely.point_on_surface(seen))[0].astype(int)
                - SIDE_PX // 2
            )
            [patch] = mosaic.read(int(corner[1]), [int(corner[0])], SIDE_PX)
            picture = np.ascontiguousarray(patch.image[..., ::-1])
            area = mosaic.to_map(shapely.box(*corner, *corner + SIDE_PX))
            near = panicles.within(area, mosaic.ground)
            xy = shapely.get_coordinates(mosaic.to_pixels(near.shapes)) - corner
            sizes = [near.numbers(near.column(None, name)) for name in ("width_cm", "height_cm")]
            # Points from elsewhere have no size, and get a small square.
            reach = np.nan_to_num(np.column_stack(sizes), nan=1) * 5 / mosaic.grid.pixel_mm
            for low, high in np.stack([xy - reach, xy + reach], 1).round().astype(int).tolist():
                cv2.rectangle(picture, low, high, PINK)
            jpeg = cv2.imencode(".jpg", picture, JPEG)[1]
            chips.append(
                Chip(row, "data:image/jpeg;base64," + base64.b64encode(jpeg.data).decode())
            )
    return chips
