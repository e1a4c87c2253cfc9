"""`panicle detect`: an orthomosaic in, panicle points out."""

from pathlib import Path

from ..counting.survey import survey_plots, survey_raster
from ..detection.detector import DetectorFile
from ..layers.outputs import drafts
from ..layers.reading import read_layer
from ..layers.writing import check_format
from ..options import DetectionOptions, ImageryOptions, NamingOptions
from ..progress import log


def run(
    ortho: str,
    plots: str | None,
    output: Path,
    overwrite: bool,
    detection: DetectionOptions,
    imagery: ImageryOptions,
    naming: NamingOptions,
) -> None:
    check_format(output, points=True)
    with drafts([output], [ortho, plots], overwrite) as draft:
        detector = DetectorFile(detection)
        if plots:
            survey_plots(ortho, imagery, detector, draft[output], read_layer(plots), naming)
        else:
            survey_raster(ortho, imagery, detector, draft[output])
    log.info("Wrote %s", output)
