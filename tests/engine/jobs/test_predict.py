import pytest

CLEAN = "plot,density,grains,tgw_g\n007,300,110,25.6\n2,250.5,90,28\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("25.6", "0.0256"), "record 1: tgw_g is '0.0256', outside the 8 to 70"),
        (CLEAN.replace("300", "3000000"), "per m², not per plot, mu or hectare"),
        (CLEAN.replace("90", "ninety"), "record 2: grains is 'ninety', which is not a number"),
        (CLEAN.replace("300", '"1,200"'), "decimals or thousands"),
        ("density;grains\n250,5;90\n1.200;90\n", "decimals or thousands"),
        (CLEAN.replace("density", "ears"), "no column headed 'density'"),
        ("density\n", "no rows"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(files, refused, content, cause):
    assert cause in refused("predict", files.text(content))


def test_traits_come_from_one_value_then_the_plot_then_the_variety(files, panicle):
    def yields(content, *options):
        return panicle("predict", files.text(content), *options)["yield_t_ha"]

    table = files.text("variety,grains,tgw_g\n龙粳31,150,22\n", "varieties.csv")
    plots = "density,variety,grains\n300,龙粳 31,\n300,龙粳31,100\n300,lianyu-124,NA\n"
    spelt_out = "density,grains,tgw_g\n300,150,22\n300,100,22\n300,90,28\n"
    assert yields(plots, "--varieties", table) == yields(spelt_out)
    assert yields(spelt_out, "--grains", 90, "--tgw-g", 28) == yields(spelt_out)[2:] * 3


def test_traits_are_never_guessed(files, panicle):
    result = panicle(
        "predict", files.text("density,variety,tgw_g\n300,Longgeng301,25\n,,\n0,,25\n")
    )
    assert result["yield_t_ha"] == [None, None]
    assert result["status"] == [
        "no yield: grains not given for variety Longgeng301",
        "no yield: not headed, fly again after heading; no yield: grains not given",
    ]


def test_a_camera_count_too_low_for_a_crop_gets_no_yield_until_it_is_calibrated(files, panicle):
    table = files.text("density,hand,weighed\n50,150,4\n70,200,5\n120,370,8\n")

    def predicted(*options):
        return panicle("predict", table, "--grains=100", "--tgw-g=25", *options)

    uncalibrated = predicted("--counted-by=camera")
    assert uncalibrated["codes"] == ["too_few_seen", "too_few_seen", "ok"]
    assert [uncalibrated[field][:2] for field in ("yield_t_ha", "yield_hi")] == [[None] * 2] * 2
    assert None not in predicted("--counted-by=ground")["yield_t_ha"]
    for measured in ("--ground-field=hand", "--harvest-field=weighed"):
        assert None not in predicted("--counted-by=camera", measured)["yield_t_ha"]


def test_a_plot_that_is_not_fully_headed_gets_no_yield_and_calibrates_no_other(files, panicle):
    header = "panicles,area_m2,coverage,density,size_cm,status,hand"
    plots = [(4, 3, 300), (70, 2.2, 300), (45, 11, 90), (160, 2.8, 320), (200, 4, 400)]
    rows = [f"{n},1,1,{n},{size},ok,{hand}" for n, size, hand in plots]
    table = files.text("\n".join([header, *rows]))
    result = panicle("predict", table, "--grains=100", "--tgw-g=25", "--ground-field=hand")
    assert result["status"][0].startswith("no yield: not headed")
    assert result["status"][1].startswith("no yield: still heading")
    assert [value is None for value in result["yield_t_ha"]] == [True, True, False, False, False]
    assert result["dens_cal"] == [None, None, 90, 320, 400]
    assert (
        panicle("predict", result.path, "--grains=100", "--tgw-g=25")["status"][:2]
        == result["status"][:2]
    )


def test_a_variety_with_two_sets_of_traits_is_refused(files, refused):
    table = files.text("variety,grains,tgw_g\nIR64,100,25\nir 64,120,25\n", "varieties.csv")
    plots = files.text("density,variety\n300,IR64\n")
    assert "twice" in refused("predict", plots, "--varieties", table)


@pytest.mark.parametrize(
    ("unit", "per_t_ha"), [("kg_ha", 1000), ("kg_mu", 66.667), ("lb_ac", 892.18)]
)
def test_other_units(files, panicle, unit, per_t_ha):
    result = panicle("predict", files.text(CLEAN), "--unit", unit)
    assert result[f"yld_{unit}"][0] == pytest.approx(result["yield_t_ha"][0] * per_t_ha, rel=3e-4)


def test_harvested_yield_is_kept_and_a_second_run_replaces_only_ours(files, panicle):
    first = panicle("predict", files.text("density,variety,yield_t_ha\n300,Suijin773,1.5\n"))
    assert first["in_yield_t"] == [1.5]
    assert panicle("predict", first.path).table == first.table
