"""Pairs the pictures of a downloaded dataset with their labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath

import shapely

from ..errors import PanicleError
from ..imagery.pictures import list_pictures
from ..options.imagery import ImageryOptions
from ..progress import log
from .classes import panicle_labels
from .csv_format import read_csv
from .formats import Labelled, label_text
from .json_formats import read_json
from .placing import stored_boxes
from .split import photo_groups
from .view import LabelledView
from .xml_formats import read_cvat, read_voc
from .yolo import read_yolo

# The readers of files that are named after one picture, and of those that list pictures.
ONE_PICTURE = {".xml": read_voc, ".txt": read_yolo}
MANY_PICTURES = {".xml": read_cvat, ".json": read_json, ".csv": read_csv}
LABEL_FOLDERS = {"images": ("labels", "annotations"), "JPEGImages": ("Annotations",)}
# Pascal VOC keeps masks here, as pictures with the same names as the photos.
MASK_FOLDERS = {"SegmentationClass", "SegmentationObject"}
_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:id|idation|ing)?(?![a-z])")


def read_folder(
    images: Path,
    labels: Path | None,
    imagery: ImageryOptions,
    classes: str | None,
    encoding: str | None = None,
) -> list[LabelledView]:
    """A view of each labelled picture in `images`. The labels are in or beside it by default."""
    files = _label_file_of_each(images, labels, encoding)
    panicles = panicle_labels(files, classes, encoding)
    listed, views = _listed_splits(images, encoding), []
    groups = photo_groups([path.stem for path in files])
    for (path, file), group in zip(files.items(), groups, strict=True):
        size, boxes = stored_boxes(path, file, panicles[path])
        name = path.relative_to(images)
        split = _split([*name.parent.parts, _list_name(file)]) or listed.get(path.stem)
        area = shapely.box(0, 0, *size)
        views.append(
            LabelledView(name.as_posix(), str(path), imagery, area, boxes, group, split=split)
        )
    return views


def _label_file_of_each(
    images: Path, labels: Path | None, encoding: str | None
) -> dict[Path, Labelled]:
    """The labels of each picture that has any. The others are left out, with a warning."""
    pictures = [path for path in list_pictures(images) if path.parent.name not in MASK_FOLDERS]
    places = [labels] if labels else [images, *_beside(images.resolve())]
    by_stem = defaultdict(list)
    for each in _read_labels(places, {path.stem for path in pictures}, encoding):
        by_stem[PureWindowsPath(each.picture).stem].append(each)
    files = {path: found for path in pictures if (found := _closest(path, by_stem[path.stem]))}
    if not files:
        raise PanicleError(
            f"None of the {len(pictures)} pictures in {images} has YOLO, COCO, Pascal VOC, CVAT, "
            f"CreateML, LabelMe or CSV labels under its own name in {places[0]}. Name the folder "
            "or file of the labels."
        )
    if left_out := [path.name for path in pictures if path not in files]:
        log.warning(
            "Left out %d pictures without a label file, such as %s. An empty file means none.",
            len(left_out),
            left_out[0],
        )
    listed = [path for path, file in files.items() if file.source.stem != path.stem]
    if empty := [path.name for path in listed if not files[path].labels]:
        log.warning(
            "%d pictures are listed without labels, such as %s, and are taken to hold no panicles. "
            "Remove any that nobody labelled.",
            len(empty),
            empty[0],
        )
    return files


def _beside(images: Path) -> Iterator[Path]:
    """The places where datasets keep the labels of a folder of pictures."""
    for folder in (images, images.parent):
        yield from (folder.with_name(name) for name in LABEL_FOLDERS.get(folder.name, ()))


def _read_labels(places: list[Path], stems: set[str], encoding: str | None) -> list[Labelled]:
    """The pictures' own label files, in any formats, and then the lists for those that lack one."""
    suffixes = {*ONE_PICTURE, *MANY_PICTURES}
    paths = [
        path
        for place in places
        for path in ([place] if place.is_file() else list_pictures(place, suffixes))
    ]
    own = {path for path in paths if path.stem in stems and path.suffix.lower() in ONE_PICTURE}
    found = [ONE_PICTURE[path.suffix.lower()](path, encoding) for path in sorted(own)]
    if lacking := stems - {path.stem for path in own}:
        for path in paths:
            if path not in own and (read := MANY_PICTURES.get(path.suffix.lower())):
                listed = read(path, encoding)
                found += [each for each in listed if PureWindowsPath(each.picture).stem in lacking]
    return found


def _split(words: Iterable[str]) -> str | None:
    """The last of train, val and test that the names of folders or files hold."""
    found = _SPLIT.findall("/".join(words).lower())
    return found[-1] if found else None


def _list_name(file: Labelled) -> str:
    """The name of a file that lists pictures, such as instances_val. It may tell their split."""
    return "" if file.source.stem == PureWindowsPath(file.picture).stem else file.source.stem


def _listed_splits(images: Path, encoding: str | None) -> dict[str, str]:
    """Each picture's split, where a Pascal VOC dataset lists them in files."""
    splits: dict[str, str] = {}
    for split in ("train", "val", "test"):
        name = f"ImageSets/Main/{split}.txt"
        for path in (*images.rglob(name), *images.parent.glob(name)):
            splits |= {line.strip(): split for line in label_text(path, encoding).splitlines()}
    return splits


def _closest(picture: Path, candidates: list[Labelled]) -> Labelled | None:
    """The labels whose path is most like the picture's, since several folders may have a 1.jpg."""
    split = _split(picture.resolve().parent.parts[-2:])
    by_likeness = defaultdict(list)
    for each in candidates:
        stated = PureWindowsPath(each.picture).parent.parts
        own_split = _split([*each.source.resolve().parent.parts[-2:], _list_name(each), *stated])
        if not (split and own_split) or split == own_split:
            shared = set(picture.resolve().parts) & {*each.source.resolve().parts, *stated}
            by_likeness[split == own_split, len(shared)].append(each)
    if not by_likeness:
        return None
    best, *rivals = by_likeness[max(by_likeness)]
    for rival in rivals:
        # A dataset may hold the same labels in two formats.
        if rival.source.suffix == best.source.suffix or len(rival.labels) != len(best.labels):
            raise PanicleError(
                f"{picture} has labels in both {best.source} and {rival.source}. Remove the wrong "
                "ones, or name the folder or file of the right ones."
            )
    return best
