"""Prints heading dates and plateaus on real plots: season.py DATA train|test WORK

Each date's pictures are laid side by side as an orthomosaic, in the folder WORK. Counting them
takes a minute or two. A second run with the same WORK finds their counts in the cache.
"""

import datetime
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely
from affine import Affine

import qgis_panicle_plugin as panicle
from recipes.public_rice import read_image

SIDE_PX, CRS = 224, "EPSG:32650"
TRANSFORM = Affine(0.004, 0, 500_000, 0, -0.004, 3_500_000)
EVERY_DAYS = 4


def list_pictures(folder: Path) -> pd.DataFrame:
    rows = [(*path.stem.split("_"), path) for path in sorted(folder.glob("*.jpg"))]
    pictures = pd.DataFrame(rows, columns=["plot", "date", "stage", "path"])
    return pictures.assign(date=pictures["date"].map(datetime.date.fromisoformat))


def write_mosaic(pictures: pd.DataFrame, names: list[str], path: Path) -> None:
    """A plot that has no picture on this date is masked."""
    image = np.zeros((SIDE_PX, SIDE_PX * len(names), 4), np.uint8)
    for name, file in zip(pictures["plot"], pictures["path"], strict=True):
        place = image[:, names.index(name) * SIDE_PX :][:, :SIDE_PX]
        place[..., :3], place[..., 3] = read_image(file), 255
    profile = image.shape[1], SIDE_PX, 4, CRS, TRANSFORM, "uint8"
    with rasterio.open(path, "w", "GTiff", *profile, photometric="RGB", alpha="YES") as raster:
        raster.write(image.transpose(2, 0, 1))


def every_few_days(dates: list[datetime.date], offset: int) -> list[datetime.date]:
    """The dates nearest to a regular schedule."""
    days = range(offset, (dates[-1] - dates[0]).days + 1, EVERY_DAYS)
    planned = (dates[0] + datetime.timedelta(day) for day in days)
    return sorted({min(dates, key=lambda date: abs(date - day)) for day in planned})


def main(data: Path, split: str, work: Path) -> None:
    pictures = list_pictures(data / "rice-season" / split / "4m")
    names, dates = sorted(set(pictures["plot"])), sorted(set(pictures["date"]))
    work.mkdir(parents=True, exist_ok=True)
    paths = {date: work / f"{split}-{date}.tif" for date in dates}
    for date, path in paths.items():
        if not path.exists():
            write_mosaic(pictures[pictures["date"] == date], names, path)
    shapes = [
        shapely.box(*TRANSFORM @ (left, 0), *TRANSFORM @ (left + SIDE_PX, SIDE_PX))
        for left in range(0, SIDE_PX * len(names), SIDE_PX)
    ]
    plots = gpd.GeoDataFrame({"plot": names}, names, geometry=shapes, crs=CRS)

    def season(flown: list[datetime.date]) -> pd.DataFrame:
        return panicle.season(plots, [paths[date] for date in flown], device="cpu").plots

    whole, stage = season(dates), pictures[pictures["stage"] == "heading"].groupby("plot")["date"]
    shown = [
        "heading",
        "head_lo",
        "head_hi",
        "head_days",
        "density",
        "dens_lo",
        "dens_hi",
        "flights",
    ]
    table = whole[shown].assign(stage_from=stage.min(), stage_to=stage.max())
    for offset in range(EVERY_DAYS):
        fewer = season(every_few_days(dates, offset))
        table[f"days_off_{offset}"] = fewer["head_doy"] - whole["head_doy"]
    odd, even = (season(dates[first::2])["density"] for first in (0, 1))
    table["odd_to_even_%"] = 200 * (odd - even) / (odd + even)
    print(table.round(1).T.to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
