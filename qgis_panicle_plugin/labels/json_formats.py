"""Reads labels in JSON: COCO, LabelMe, and the CreateML format of labelImg and Roboflow."""

import json
import math
from pathlib import Path
from typing import Annotated

import msgspec
from numpy.typing import ArrayLike

from ..errors import PanicleError
from .formats import (
    Labelled,
    centred_corners,
    label_around,
    label_text,
    malformed,
    stated_size,
    turned_label,
)


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float = 0
    height: float = 0


class _CvatAttributes(msgspec.Struct):
    rotation: float = 0


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, float, float, float]
    iscrowd: bool = False
    attributes: _CvatAttributes | list[object] | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str


class _Coco(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: tuple[_Category, ...] = ()


class _CentredBox(msgspec.Struct):
    x: float
    y: float
    width: float
    height: float


class _CreateMlObject(msgspec.Struct):
    label: str
    coordinates: _CentredBox


class _CreateMlPicture(msgspec.Struct):
    image: str
    annotations: list[_CreateMlObject]


class _LabelMeShape(msgspec.Struct):
    label: str
    points: Annotated[list[tuple[float, float]], msgspec.Meta(min_length=1)]
    shape_type: str | None = None


class _LabelMe(msgspec.Struct, rename="camel"):
    shapes: list[_LabelMeShape]
    image_width: float = 0
    image_height: float = 0


def read_json(path: Path, encoding: str | None) -> list[Labelled]:
    """The pictures in a COCO, LabelMe or CreateML file. There are none in JSON of another kind."""
    text = label_text(path, encoding)
    if '"annotations"' not in text and '"shapes"' not in text:
        return []
    if '"original_width"' in text:
        raise PanicleError(f"{path} is Label Studio's own JSON. Export the labels as COCO.")
    try:
        content = json.loads(text)
        if isinstance(content, list):
            return _create_ml(path, msgspec.convert(content, list[_CreateMlPicture], strict=False))
        if isinstance(content, dict) and "shapes" in content:
            return [_label_me(path, msgspec.convert(content, _LabelMe, strict=False))]
        return _coco(path, msgspec.convert(content, _Coco, strict=False))
    except json.JSONDecodeError as error:
        raise malformed(f"{path}, line {error.lineno}", error.msg) from error
    except RecursionError as error:
        raise malformed(path, "it is nested too deeply to be labels") from error
    except msgspec.ValidationError as error:
        raise malformed(path, str(error)) from error


def _coco(path: Path, coco: _Coco) -> list[Labelled]:
    names = {each.id: each.name for each in coco.categories}
    pictures = {
        each.id: Labelled(path, each.file_name, stated_size(each.width, each.height), [])
        for each in coco.images
    }
    if len(pictures) < len(coco.images):
        raise malformed(path, "two images have one id")
    # CVAT and other tools call each mask that is painted with a brush a crowd, for its encoding.
    all_masks = all(each.iscrowd for each in coco.annotations)
    for number, each in enumerate(coco.annotations):
        place, (x, y, width, height) = f"{path}, annotations[{number}]", each.bbox
        cvat = each.attributes if isinstance(each.attributes, _CvatAttributes) else None
        if each.image_id not in pictures:
            raise malformed(place, f"no image has the id {each.image_id}")
        if each.iscrowd and not all_masks and cvat is None:
            raise malformed(place, "it is a crowd, whose panicles cannot be counted")
        kind = names.get(each.category_id, str(each.category_id))
        label = turned_label(
            kind, (x, y, x + width, y + height), cvat.rotation if cvat else 0, place
        )
        pictures[each.image_id].labels.append(label)
    return list(pictures.values())


def _label_me(path: Path, picture: _LabelMe) -> Labelled:
    """The file has its picture's name. The name inside it is stale once both are renamed."""
    labels = []
    for number, shape in enumerate(picture.shapes):
        points: ArrayLike = shape.points
        if shape.shape_type == "circle":
            across = 2 * math.dist(shape.points[0], shape.points[-1])
            points = centred_corners(*shape.points[0], across, across)
        labels.append(label_around(shape.label, points, f"{path}, shapes[{number}]"))
    return Labelled(path, path.name, stated_size(picture.image_width, picture.image_height), labels)


def _create_ml(path: Path, pictures: list[_CreateMlPicture]) -> list[Labelled]:
    return [
        Labelled(
            path,
            picture.image,
            None,
            [
                label_around(
                    each.label,
                    centred_corners(*msgspec.structs.astuple(each.coordinates)),
                    f"{path}, {picture.image}, annotations[{number}]",
                )
                for number, each in enumerate(picture.annotations)
            ],
        )
        for picture in pictures
    ]
