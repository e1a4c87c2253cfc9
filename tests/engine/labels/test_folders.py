"""Datasets as their tools save them all give the same boxes, or name the line that is wrong."""

import json

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qgis_panicle_plugin.errors import PanicleError
from qgis_panicle_plugin.labels.folders import read_folder
from qgis_panicle_plugin.options.imagery import ImageryOptions

BOX = [20, 10, 60, 30]
YOLO = "0 0.2 0.2 0.2 0.2"
VOC = """<annotation><size><width>200</width><height>100</height></size>
<object><name>稻穗</name>
<bndbox><xmin>20</xmin><ymin>10</ymin><xmax>60.0</xmax><ymax>30</ymax></bndbox></object>
</annotation>"""


def coco(name="a.jpg", **changes):
    annotation = {"image_id": 7, "category_id": 1, "bbox": [20, 10, 40, 20], "iscrowd": 0}
    image = {"id": 7, "file_name": name, "width": 200, "height": 100}
    return json.dumps({"images": [image], "annotations": [annotation | changes]})


def voc(*sides, more=""):
    box = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>".format(*sides)
    return f"<annotation><object><name>p</name><bndbox>{box}</bndbox>{more}</object></annotation>"


def cvat(shape):
    return (
        f'<annotations><image name="a.jpg" width="200" height="100">{shape}</image></annotations>'
    )


ROTATION = "<attributes><attribute><name>rotation</name><value>270</value></attribute></attributes>"
TURNED = "<robndbox><cx>40</cx><cy>20</cy><w>20</w><h>40</h><angle>1.57079633</angle></robndbox>"
CENTRED = {"label": "p", "coordinates": {"x": 40, "y": 20, "width": 40, "height": 20}}
SHAPES = {
    "COCO mask": ("c.json", coco(iscrowd=1, attributes={"occluded": False})),
    "COCO turned": ("c.json", coco(bbox=[30, 0, 20, 40], attributes={"rotation": 90})),
    "COCO backwards": ("c.json", coco(bbox=[60, 30, -40, -20])),
    "CreateML": ("a.json", json.dumps([{"image": "a.jpg", "annotations": [CENTRED]}])),
    "LabelMe": ("a.json", '{"shapes": [{"label": "p", "points": [[60, 30], [20, 10]]}]}'),
    "CSV": ("_a.csv", "filename,class,xmin,ymin,xmax,ymax\na.jpg,p,20,10,60,30"),
    "VOC backwards": ("a.xml", voc(60, 30, 20, 10)),
    "VOC turned": ("a.xml", voc(30, 0, 50, 40, more=ROTATION)),
    "roLabelImg": ("a.xml", f"<annotation><object>{TURNED}</object></annotation>"),
    "CVAT box": ("x.xml", cvat('<box xtl="30" ytl="0" xbr="50" ybr="40" rotation="90"/><tag/>')),
    "CVAT polygon": ("x.xml", cvat('<polygon points="20,10;60,12;30,30"/>')),
    "CVAT mask": ("x.xml", cvat('<mask left="20" top="10" width="40" height="20"/>')),
    "CVAT ellipse": ("x.xml", cvat('<ellipse cx="40" cy="20" rx="10" ry="20" rotation="90"/>')),
    "YOLO backwards": ("a.txt", "0 .2 .2 -.2 -.2"),
    "YOLO pose": ("a.txt", f"{YOLO} .15 .15 2 .25 .25 1"),
    "YOLO turned": ("a.txt", "0 .1 .2 .2 .1 .3 .2 .2 .3"),
}


@pytest.fixture
def dataset(tmp_path):
    def read(contents, images="", labels=None, classes=None, encoding=None):
        for name, content in contents.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                PIL.Image.new("RGB", (200, 100)).save(path)
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_folder(
            tmp_path / images, labels and tmp_path / labels, ImageryOptions(), classes, encoding
        )

    return read


@pytest.mark.parametrize(
    ("contents", "images", "split"),
    [
        ({"a.jpg": None, "a.txt": YOLO, "classes.txt": "panicle", "._a.jpg": "fork"}, "", None),
        ({"images/val/a.JPG": None, "labels/val/a.txt": f"\ufeff{YOLO} 0.9\r\n\r\n"}, "", "val"),
        (
            {"images/test/a.png": None, "labels/test/a.txt": YOLO.encode("utf-8-sig")},
            "images/test",
            None,
        ),
        ({"valid/images/a.jpg": None, "valid/labels/a.txt": "0 .1 .1 .3 .1 .2 .3"}, "", "val"),
        ({"a.jpg": None, "a.txt": f"{YOLO}\n{YOLO}\n0 .5 .5 0 0"}, "", None),
        ({"JPEGImages/a.jpg": None, "Annotations/a.xml": VOC.encode("utf-8")}, "JPEGImages", None),
        (
            {"JPEGImages/a.jpg": None, "Annotations/a.xml": VOC, "ImageSets/Main/test.txt": "a"},
            "",
            "test",
        ),
        (
            {"train/a.jpg": None, "train/_annotations.coco.json": coco(), "info.json": "{}"},
            "",
            "train",
        ),
        (
            {"val2017/a.jpg": None, "annotations/instances_val2017.json": coco("x\\a.jpg")},
            "",
            "val",
        ),
    ],
)
def test_every_layout_gives_the_box(dataset, contents, images, split):
    [view] = dataset(contents, images)
    assert view.boxes.tolist() == [pytest.approx(BOX)]
    assert view.split == split


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_box(dataset, shape):
    name, content = SHAPES[shape]
    [view] = dataset({"a.jpg": None, name: content})
    assert view.boxes.tolist() == [pytest.approx(BOX)]


def test_a_box_turned_by_45_degrees_gives_the_upright_box_around_it(dataset):
    turned = coco(bbox=[80, 40, 40, 20], attributes={"rotation": 45})
    [view] = dataset({"a.jpg": None, "c.json": turned})
    half = 30 / 2**0.5
    assert view.boxes.tolist() == [pytest.approx([100 - half, 50 - half, 100 + half, 50 + half])]


def test_keypoints_without_flags_are_not_an_outline(dataset):
    [view] = dataset({"a.jpg": None, "a.txt": "0 .7 .6 .1 .2 .68 .55 0 0"})
    assert view.boxes.tolist() == [pytest.approx([130, 50, 150, 70])]


def test_a_true_crowd_is_refused(dataset):
    content = json.loads(coco())
    content["annotations"].append(content["annotations"][0] | {"iscrowd": 1})
    with pytest.raises(PanicleError, match="crowd"):
        dataset({"a.jpg": None, "c.json": json.dumps(content)})


@pytest.mark.parametrize("names", [{}, {"classes.txt": "稻穗\nweed"}])
def test_formats_may_be_mixed(dataset, names):
    pictures = dict.fromkeys(["a.jpg", "b.jpg", "c.jpg", "SegmentationClass/a.png"])
    labels = {"a.xml": VOC, "b.txt": YOLO, "c.xml": VOC, "c.txt": YOLO}
    assert [len(view.boxes) for view in dataset(pictures | labels | names)] == [1, 1, 1]
    with pytest.raises(PanicleError, match="labels in both"):
        dataset({"c.txt": ""})


@pytest.mark.parametrize(
    "names",
    [
        {"classes.txt": "Panicle\nweed"},
        {"data.yaml": "nc: 2\nnames: ['Panicle', 'weed']"},
        {"data.yaml": "names:\n  0: Panicle\n  1: weed"},
    ],
)
def test_yolo_classes_go_by_name_or_number(dataset, names):
    contents = {"a.jpg": None, "a.txt": f"{YOLO}\n1 .5 .5 .1 .1", **names}
    for chosen in ("panicle", "0"):
        assert dataset(contents, classes=chosen)[0].boxes.tolist() == [pytest.approx(BOX)]


def test_labels_are_read_in_the_encoding_given(dataset):
    [view] = dataset({"a.jpg": None, "a.xml": VOC.encode("gbk")}, classes="稻穗", encoding="gbk")
    assert len(view.boxes) == 1


def test_pictures_of_one_name_keep_their_own_labels(dataset):
    pictures = {f"images/{split}/1.jpg": None for split in ("train", "val", "test")}
    views = dataset({**pictures, "labels/train/1.txt": YOLO, "labels/val/1.txt": ""})
    assert {view.split: len(view.boxes) for view in views} == {"train": 1, "val": 0}


def test_several_classes_are_asked_about(dataset):
    contents = {"a.jpg": None, "a.txt": f"{YOLO}\n3 .5 .5 .1 .1"}
    with pytest.raises(PanicleError, match=r"classes 0, 3\. Say which"):
        dataset(contents)
    assert [len(dataset(contents, classes=each)[0].boxes) for each in ("0", "3, 0")] == [1, 2]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_drawn_on_an_upright_photo_land_on_its_stored_pixels(dataset, tmp_path, orientation):
    photo, exif = PIL.Image.new("L", (200, 100)), PIL.Image.Exif()
    photo.paste(255, BOX)
    exif[274] = orientation
    photo.save(tmp_path / "a.png", exif=exif)
    with PIL.Image.open(tmp_path / "a.png") as stored:
        shown = PIL.ImageOps.exif_transpose(stored)
    low, high = np.reshape(shown.getbbox(), (2, 2)) / shown.size
    [view] = dataset({"a.txt": "0 {} {} {} {}".format(*(low + high) / 2, *high - low)})
    assert view.boxes.tolist() == [pytest.approx(BOX)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", f"{YOLO}\n0 .1 .1 .1", r"a\.txt, line 2: 4 numbers"),
        ("a.txt", "0,0.1,0.1,0.1,0.1", "line 1: .* is not numbers"),
        ("a.txt", "0 40 20 40 20", "line 1: the box is in pixels"),
        ("a.txt", "0 0 0 0 0\n" * 3, "line 1: 3 of the picture's 3 boxes have no size"),
        ("c.json", coco(bbox=[0.1, 0.1, 0.2, 0.2]), "shares of the picture"),
        ("a.xml", voc(0.1, 0.1, 0.3, 0.3), "line 1: .*shares of the picture"),
        ("annotations.xml", cvat('<points label="p" points="3,4"/>'), "<points> is not a box"),
        ("a.xml", VOC.encode("gbk"), "--encoding"),
        ("c.json", '{"annotations":' + "[" * 10**5, "nested too deeply"),
        ("a.txt", "0 .5 nan .1 .1", "line 1: .* not a number"),
        ("a.txt", "0 1.3 .5 .1 .1", "line 1: the box lies outside"),
        ("a.xml", VOC[:-8], r"a\.xml, line 4"),
        ("a.xml", VOC.replace("60.0", ""), "line 2: <object> needs a number"),
        ("a.xml", VOC.replace("200", "400"), "is 400 × 100 pixels, but it is 200 × 100"),
        ("c.json", coco()[:-5], r"c\.json, line 1"),
        ("c.json", coco(bbox=[1, 2]), r"annotations\[0\]\.bbox"),
        ("c.json", coco(image_id=8), "no image has the id 8"),
        ("b.txt", YOLO, "None of the 1 pictures"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_file_is_refused_with_its_line(dataset, name, content, message):
    with pytest.raises(PanicleError, match=message):
        dataset({"a.jpg": None, name: content})


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("0123456789.-e \n\tx", max_size=40))
def test_any_yolo_text_gives_boxes_in_the_picture_or_a_refusal(dataset, text):
    try:
        [view] = dataset({"a.jpg": None, "a.txt": f"{YOLO}\n0 .5 .5 {text}"}, classes="0")
    except PanicleError as error:
        assert "a.txt, line" in str(error)  # noqa: PT017
    else:
        assert ((view.boxes >= 0) & (view.boxes <= [200, 100] * 2)).all()
