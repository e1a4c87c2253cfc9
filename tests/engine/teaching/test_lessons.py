from dataclasses import replace

import numpy as np
import pytest
import shapely

from qgis_panicle_plugin.detection import devices
from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.options.detection import DetectionOptions
from qgis_panicle_plugin.teaching import lessons
from qgis_panicle_plugin.teaching.patches import Patch
from qgis_panicle_plugin.teaching.places import Use
from qgis_panicle_plugin.training.scenes import BACKGROUND, IN_BOX


@pytest.mark.parametrize("core_px", [120, 300])
def test_boxes_follow_their_pixels_and_no_crop_leaves_the_core(core_px):
    """Panicles are red, and the halo is blue."""
    image, core = np.zeros((448, 448, 3), np.uint8), (64, 64, 64 + core_px, 64 + core_px)
    image[..., 2] = 255
    image[64 : core[3], 64 : core[2], 2] = 0
    corners = np.indices((8, 8)).reshape(2, -1).T * 50 + (10, 25)
    boxes = np.hstack([corners, corners + (30, 12)])
    for x0, y0, x1, y1 in boxes:
        image[y0:y1, x0:x1, 0] = 255
    patch = Patch(Use.LEARNING, image, core, shapely.box(*core), 1, boxes.astype(float))
    crops = [lessons.Lessons([patch], lessons.SCHEDULE).crop(number) for number in range(24)]
    for crop in crops:
        assert len(crop.boxes)
        assert crop.image[crop.mask == IN_BOX, 0].all()
        assert not crop.image[crop.mask == BACKGROUND, 0].any()
        assert not crop.image[..., 2].any()
    assert len({crop.image.tobytes() for crop in crops}) >= 7


def test_a_gpu_that_cannot_teach_leaves_it_to_the_cpu_unless_it_was_named(monkeypatch, caplog):
    def only_on_cpu(device, *_):
        if device != "cpu":
            raise RuntimeError("CUDA out of memory. Tried to allocate more")
        return "trained"

    class Student:
        options = DetectionOptions()

    monkeypatch.setattr(devices, "choose_device", lambda _: "cuda")
    monkeypatch.setattr(lessons, "_trained_on", only_on_cpu)
    assert lessons.trained(Student, []) == "trained"
    assert "CUDA out of memory" in caplog.text
    Student.options = replace(Student.options, device="cuda")
    with pytest.raises(PanicleError, match="--device cuda cannot teach"):
        lessons.trained(Student, [])
