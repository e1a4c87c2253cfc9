import numpy as np

from qgis_panicle_plugin.training.scenes import BOXED
from qgis_panicle_plugin.training.simulated import empty_scene
from recipes.withering import withered


def test_blades_wither_and_panicles_keep_their_colour():
    image = np.full((200, 200, 3), (10, 30, 10), np.uint8)
    image[10:190:20, 20:120] = image[11:191:20, 20:120] = image[12:192:20, 20:120] = 90, 200, 80
    image[50:150, 160:164] = 90, 200, 80
    scene = empty_scene(image, 2, sharp=True)
    scene.mask[50:150, 160:164] = BOXED
    results = np.array([withered(scene, np.random.default_rng(seed)).image for seed in range(8)])
    assert results[:, 11:191:20, 70, 0].max() > 180
    assert np.abs(results[:, 52:148, 161:163] - (90, 200, 80)).max() <= 3
    assert (results[..., 1] == image[..., 1]).all()
