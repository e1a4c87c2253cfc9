"""`panicle report`: counted plots in, one HTML page out."""

from dataclasses import replace
from pathlib import Path

from ..errors import PanicleError
from ..layers.outputs import drafts
from ..layers.reading import read_layer, read_table
from ..layers.source import Source
from ..options import ImageryOptions, NamingOptions, ReportOptions
from ..progress import log
from ..report.page import Evidence, write_report


def run(
    plots: str,
    ortho: str | None,
    panicles: str | None,
    origin: str | None,
    output: Path,
    overwrite: bool,
    design: ReportOptions,
    imagery: ImageryOptions,
    naming: NamingOptions,
) -> None:
    """`origin` is the layer that `plots` were copied from, which knows how they were made."""
    if panicles and not ortho:
        raise PanicleError("Panicles are drawn on their orthomosaic. Give it with --ortho.")
    with drafts([output], [plots, ortho, panicles], overwrite) as draft:
        layer = read_table(plots, "density")
        if origin:
            layer = replace(layer, metadata=read_layer(origin).metadata)
        points = panicles or str(Source.parse(origin or plots).path)
        evidence = Evidence(ortho, imagery, points) if ortho else None
        write_report(layer, design, naming.plot_field, evidence, draft[output])
    log.info("Wrote %s", output)
