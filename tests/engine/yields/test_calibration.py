import numpy as np
import pytest

from qgis_panicle_plugin.yields.calibration import calibrate

TRAITS = "--grains", 110, "--tgw-g", 26


def test_the_error_is_of_plots_left_out():
    result = calibrate(np.array([100.0, 200, 100, 50]), np.array([150, 200, 100, np.nan]), "n")
    assert (result.plots, result.factor) == (3, 450 / 400)
    errors = np.array([100 - 150, 200 * 250 / 200 - 200, 100 * 350 / 300 - 100])
    assert result.rmse == pytest.approx(np.sqrt((errors**2).mean()))


def test_a_calibrated_interval_covers_nine_plots_in_ten():
    rng, covered = np.random.default_rng(0), []
    for _ in range(600):
        estimated = rng.uniform(4, 8, 6)
        actual = estimated * 1.3 * rng.normal(1, 0.08, 6)
        result = calibrate(estimated[1:], actual[1:], "harvest")
        low, high = np.multiply(result.interval, estimated[0] * result.factor)
        covered.append(low <= actual[0] <= high)
    assert np.mean(covered) == pytest.approx(0.9, abs=0.035)


def test_ground_counts_correct_every_plot(files, panicle):
    table = files.text("density,hand\n200,250\n240,300\n160,200\n280,\n")
    result = panicle("predict", table, *TRAITS, "--ground-field", "hand")
    truth = panicle("predict", files.text("density\n250\n300\n200\n350\n", "truth.csv"), *TRAITS)
    assert result["dens_cal"] == [250, 300, 200, 350]
    assert result["yield_t_ha"] == truth["yield_t_ha"]
    assert (result["calibrated"][3], truth["calibrated"][3]) == ("ground", "no")


def test_harvests_correct_every_plot(files, panicle):
    table = files.text("density,kg\n250,590\n250,600\n250,610\n250,\n")
    result = panicle("predict", table, *TRAITS, "--harvest-field", "kg", "--harvest-unit", "kg_mu")
    assert result["yield_t_ha"] == [9] * 4
    assert 8 < result["yield_lo"][3] < 9 < result["yield_hi"][3] < 10


def test_an_uncalibrated_interval_allows_for_hidden_panicles(files, panicle):
    table = files.text("density\n200\n300\n")
    camera, ground = (
        panicle("predict", table, *TRAITS, "--counted-by", w) for w in ("camera", "ground")
    )
    assert (camera["yield_t_ha"], camera["yield_lo"]) == (ground["yield_t_ha"], ground["yield_lo"])
    assert camera["yield_hi"][0] == ground["yield_hi"][1]


@pytest.mark.parametrize(
    ("hand", "cause"),
    [
        (("250", "300", ""), "at least 3 plots"),
        (("250", "300", "280", "0"), "or not measured"),
        (("25", "30", "20"), "per m²"),
    ],
)
def test_too_few_or_impossible_counts_are_refused(files, refused, hand, cause):
    table = files.text("density,hand\n" + "".join(f"200,{count}\n" for count in hand))
    assert cause in refused("predict", table, *TRAITS, "--ground-field", "hand")
