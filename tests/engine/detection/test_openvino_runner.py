"""Tiny graphs that are not what a detector should be, or that name another file."""

import numpy as np
import onnx
import onnx.parser
import pytest
from onnx import helper, numpy_helper

from qgis_panicle_plugin import unfinished
from qgis_panicle_plugin.cards.detector import CARD_KEY
from qgis_panicle_plugin.detection.detector import DetectorFile
from qgis_panicle_plugin.detection.openvino_runner import OpenVinoRunner
from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.options.detection import DetectionOptions

CARD = """{"format_version": 2, "name": "tiny", "architecture": {}, "gsd_mm": 2, "coarsest_mm": 4,
    "tile_px": 256, "halo_px": 32, "threshold": 0.5, "overlap": 0.5, "training_data": [],
    "scores": {}}"""
BOX = [[100], [100], [20], [20], [0.9]]


def graph(output=(BOX,), takes="float[1,3,256,256] images", step="Identity(images)", kind="float"):
    """Gives `output` for a black tile, after one `step` on the picture."""
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["": 18]>
        tiny ({takes}) => ({kind}[] found) {{
            odd = Constant<value_ints = [7, 11]>()
            stepped = {step}
            light = ReduceMean<keepdims = 0>(stepped)
            alike = CastLike(boxes, light)
            found = Add(alike, light)
        }}""")
    model.graph.initializer.append(numpy_helper.from_array(np.float32(output), "boxes"))
    helper.set_model_props(model, {CARD_KEY: CARD})
    return model


def find(model):
    content = model if isinstance(model, bytes) else model.SerializeToString()
    detector = DetectorFile(DetectionOptions("tiny.onnx", device="cpu"), content).load()
    return detector.find(np.zeros((1, 256, 256, 3), np.uint8))[0]


@pytest.mark.parametrize(
    "model",
    [
        graph(),
        graph(takes="float[batch,3,rows,columns] images"),
        graph(takes="float16[1,3,256,256] images", kind="float16"),
    ],
    ids=["fixed", "dynamic", "half"],
)
def test_a_sound_graph_gives_its_box(model):
    assert find(model) == pytest.approx(np.array([[90, 90, 110, 110, 0.9]]), abs=0.01)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"takes": "float[2,3,256,256] images"}, "takes f32 [2,3,256,256]"),
        ({"takes": "float[1,256,256,3] images"}, "takes f32 [1,256,256,3]"),
        ({"takes": "float[3,256,256] images"}, "takes f32 [3,256,256]"),
        ({"takes": "int32[1,3,256,256] images", "kind": "int32"}, "takes i32"),
        (
            {"takes": "float[1,3,256,256] images, float[1] b", "step": "Add(images, b)"},
            "and f32 [1]",
        ),
        ({"takes": "float[b,3,h,w] images", "step": "Reshape(images, odd)"}, "cannot run"),
        ({"output": BOX}, "shape [5, 1]"),
        ({"output": [BOX, BOX]}, "shape [2, 5, 1]"),
        ({"output": [BOX[:4]]}, "shape [1, 4, 1]"),
        ({"output": [[*BOX, [0.1]]]}, "shape [1, 6, 1]"),
        ({"output": [[*BOX[:4], [7]]]}, "scores outside"),
        ({"output": [[*BOX[:4], [np.nan]]]}, "not numbers"),
    ],
)
def test_a_graph_of_another_shape_is_refused(changes, cause):
    with pytest.raises(PanicleError) as refusal:
        find(graph(**changes))
    assert cause in str(refusal.value)


def test_a_graph_with_two_outputs_is_refused():
    model = graph()
    model.graph.output.append(helper.make_tensor_value_info("light", 1, []))
    with pytest.raises(PanicleError, match="cannot run"):
        find(model)


@pytest.mark.parametrize("as_node", [False, True])
@pytest.mark.parametrize("location", ["boxes.bin", "../work/boxes.bin", "{}/boxes.bin"])
def test_weights_in_another_file_are_never_read(tmp_path, monkeypatch, location, as_node):
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    model = graph()
    [boxes] = model.graph.initializer
    (folder / "boxes.bin").write_bytes(boxes.raw_data)
    onnx.external_data_helper.set_external_data(boxes, location.format(folder))
    boxes.ClearField("raw_data")
    if as_node:
        model.graph.node.insert(0, helper.make_node("Constant", [], ["boxes"], value=boxes))
        del model.graph.initializer[:]
    with pytest.raises(PanicleError, match="another file"):
        find(model)


def test_a_compiled_network_is_kept_and_a_damaged_one_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setattr(unfinished, "user_cache_path", lambda *_, **__: tmp_path)
    file, built = DetectorFile(DetectionOptions("tiny.onnx"), graph().SerializeToString()), []

    def builds(digest):
        built.clear()
        runner = OpenVinoRunner(lambda: built.append(1) or file.graph(), file.card, True, digest)
        assert len(runner(np.zeros((1, 256, 256, 3), np.uint8), 0.5, 0.5)[0]) == 1
        return len(built)

    assert [builds("one"), builds("one"), builds("another")] == [1, 0, 1]
    for damage in (lambda whole: whole[:-50], lambda whole: whole[:-50] + bytes(range(50))):
        for path in tmp_path.glob("compiled/*/*"):
            path.write_bytes(damage(path.read_bytes()))
        assert [builds("one"), builds("one")] == [1, 0]


def test_the_word_location_in_a_card_is_no_reason_to_refuse():
    model = graph()
    helper.set_model_props(model, {CARD_KEY: CARD.replace("tiny", "location")})
    assert len(find(model)) == 1


@pytest.mark.parametrize(
    "name",
    [b'"tiny", "deep": ' + b"[" * 10**6 + b"]" * 10**6, b'"\xff\xfe"'],
    ids=["deep", "bytes"],
)
def test_a_card_that_cannot_be_decoded_is_refused(name):
    model, stand_in = graph(), "?" * len(name)
    helper.set_model_props(model, {CARD_KEY: CARD.replace('"tiny"', stand_in)})
    with pytest.raises(PanicleError, match="damaged"):
        find(model.SerializeToString().replace(stand_in.encode(), name))
