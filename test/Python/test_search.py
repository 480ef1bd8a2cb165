import matplotlib
import scop

matplotlib.use("agg")


def test_autotune_tries_what_is_legal(product, random, capsys):
    before = str(product.module)
    arguments = (20, random(20, 20), random(20, 20), random(20, 20))
    tuning = scop.autotune(product.loops, *arguments, sizes=[4], budget=600)
    assert [(trial.order, trial.sizes) for trial in tuning.trials] == [
        ((0, 1, 2), ()),
        ((1, 0, 2), ()),
    ]
    assert tuning.rejected == 10
    assert "[####################]" in capsys.readouterr().err
    assert str(product.module) == before

    tuning = scop.autotune(product.loops[:2], *arguments, sizes=[4], budget=600, progress=False)
    assert [trial.sizes for trial in tuning.trials] == [(), (), (4, 4), (4, 4)]
    assert len(tuning.best.loops) == 3 + len(tuning.fastest.sizes)
    assert len(scop.autotune(product.loops, *arguments, budget=0).trials) == 1


def test_domain_has_tiles_and_arrows(sweeps):
    i, j = sweeps.loops
    tiles = sweeps.tile([i, sweeps.skew(j, i)], [2, 100])
    axes = scop.plot.domain(sweeps.statements["Sweep"], {"n": 4}, tiles=tiles)
    assert [len(group.get_offsets()) for group in axes.collections] == [2, 4]
    assert ((2, 1), (1, 2)) in [(arrow.xyann, arrow.xy) for arrow in axes.texts]
    assert len(axes.texts) == 5


def test_lifetimes_have_a_row_for_each_element(product):
    axes = scop.plot.lifetimes(product, {"n": 2})
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert labels == ["sum", "C[0, 0]", "C[0, 1]", "C[1, 0]", "C[1, 1]"]
    assert len(axes.collections[0].get_segments()) == 12


def test_timings_show_speedups():
    axes = scop.plot.timings({"before": 0.3, "after": 0.1})
    assert [text.get_text() for text in axes.texts] == ["1.0x", "3.0x"]
