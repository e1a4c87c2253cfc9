import logging

import numpy as np
import pytest

from qgis_panicle_plugin.detection import forecast
from qgis_panicle_plugin.detection.sweep import TileScan
from qgis_panicle_plugin.imagery.tiles import Tile


@pytest.fixture
def told(monkeypatch, caplog):
    """What is said of a search whose tiles take two seconds each, of which 20 are seen here."""
    now = [0]
    monkeypatch.setattr(forecast, "monotonic", lambda: now[0])

    def scans():
        for column in range(20):
            now[0] += 2
            yield TileScan(Tile(0, column), np.empty((0, 5)), np.array(["ground"]))

    def run(left, whole):
        shortcuts = {"--quick": 0.25, "--sample=0.1": 0.9}
        with caplog.at_level(logging.INFO, "panicle"):
            passed = forecast.with_forecast(scans(), "Detecting", left, whole, lambda: shortcuts)
            assert len(list(passed)) == 20
        return caplog.messages

    return run


def test_a_long_search_gives_its_time_and_the_shortcuts_that_are_worth_it(told):
    assert told(1200, 1200) == [
        "Detecting will take about 40 minutes. With --quick, it would take about 10 minutes."
    ]


def test_a_search_that_is_nearly_done_is_not_told_to_start_again(told):
    assert told(300, 1200) == ["Detecting will take about 10 minutes."]


def test_a_short_search_says_nothing(told):
    assert told(50, 50) == []
