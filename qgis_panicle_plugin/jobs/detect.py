"""`panicle detect`: an orthomosaic in, panicle points out."""

from ..commands.detect import Detect
from ..layers.outputs import Drafts
from ..layers.reading import read_layer
from ..workflow.detecting import detect
from .writing import panicle_file


def run(job: Detect, drafts: Drafts) -> None:
    plots = read_layer(job.plots, encoding=job.text.encoding) if job.plots else None
    saved = job.save_detector and drafts[job.save_detector]
    detect(job.ortho, plots, job, panicle_file(drafts[job.output]), saved)
