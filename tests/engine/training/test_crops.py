import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from qgis_panicle_plugin.training.batches import Batches, Crops, Schedule
from qgis_panicle_plugin.training.crops import Source, draw_crop
from qgis_panicle_plugin.training.scenes import BOXED, upright_scene
from recipes.boxed_scenes import boxed_scene
from recipes.model_labels import read_views
from recipes.public_rice import VALIDATION_DAYS, VALIDATION_PHOTO


@given(st.integers(0, 9999))
def test_boxes_follow_their_panicles_through_every_augmentation(seed):
    rng = np.random.default_rng(seed)
    panicles = (np.indices((400, 400)) % 50 < np.array([8, 26])[:, None, None]).all(0)
    diagonals = np.array(
        [(x, y, x + 26, y + 8) for x in range(0, 400, 50) for y in range(0, 400, 50)]
    )
    image = np.dstack([np.where(panicles, 230, 20).astype(np.uint8)] * 3)
    scene = boxed_scene(image, panicles, diagonals.astype(float), 2, rng)
    crop = draw_crop([Source([scene], 1)], 160, 2.5, rng)
    boxed, panicle = np.zeros((160, 160), bool), crop.mask == BOXED
    for x0, y0, x1, y1 in crop.boxes.round().astype(int):
        boxed[y0:y1, x0:x1] = True
    assert boxed[panicle].mean() > 0.9
    assert panicle[boxed].mean() > 0.3
    assert crop.image[panicle].mean() > crop.image[~boxed].mean() + 50


def test_where_edges_are_taught_no_cut_panicle_counts_on_both_sides():
    """One that a corner cuts in four may count on no side, which costs these small crops some."""
    corners = np.indices((20, 20)).reshape(2, -1).T * 40
    boxes, image = np.hstack([corners, corners + 30.0]), np.full((800, 800, 3), 128, np.uint8)
    scene, rng = upright_scene(image, boxes, 2), np.random.default_rng(0)

    def excess(taught):
        source = Source([scene], 1, zoom=(1, 1), teaches_edges=taught)
        crops = [draw_crop([source], 160, 2, rng) for _ in range(150)]
        imaged = sum(crop.image.any(2).sum() for crop in crops)
        return sum(len(crop.boxes) for crop in crops) / (imaged / 40**2) - 1

    assert -0.1 < excess(True) <= 0
    assert excess(False) > 0.05


def test_plain_boxes_stay_on_their_panicles_through_each_turn_of_a_batch():
    corners = np.indices((6, 8)).reshape(2, -1).T * (64, 48)
    boxes, image = np.hstack([corners, corners + (36, 14)]), np.full((400, 400, 3), 20, np.uint8)
    for x0, y0, x1, y1 in boxes:
        image[y0:y1, x0:x1] = 230
    sources = [Source([upright_scene(image, boxes.astype(float), 2.5)], 1)]
    crops = Crops(sources, Schedule(2, 0, 0, seed=0, batch=3, crop_px=160, turns=4), 2.5)
    batches = list(Batches(crops, 3, 0, torch.device("cpu")))
    assert len({batch["img"].numpy().tobytes() for batch in batches}) == 8
    for batch in batches:
        grey = batch["img"].float().mean(1)
        inside = torch.zeros_like(grey, dtype=torch.bool)
        for crop, (x, y, w, h) in zip(batch["batch_idx"].int(), batch["bboxes"] * 160, strict=True):
            inside[crop, int(y - h / 2) : int(y + h / 2), int(x - w / 2) : int(x + w / 2)] = True
        assert grey[inside].mean() > grey[~inside].mean() + 90


def test_no_labelled_view_strays_from_its_split():
    def held_out(file):
        return VALIDATION_PHOTO in file or (
            "season" in file and int(file.split("_")[1][-2:]) in VALIDATION_DAYS
        )

    assert all("/train/" in v.file and not held_out(v.file) for v in read_views("train"))
    assert all("/train/" in v.file and held_out(v.file) for v in read_views("validation"))
    assert sum(len(v.diagonals) for v in read_views("test") if "/test/" in v.file) >= 600
