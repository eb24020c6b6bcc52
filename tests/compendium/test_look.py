import matplotlib.pyplot as plt
import pandas as pd
import pytest

from lrs.compendium import export, look


def drawn():
    look.apply()
    figure, axes = look.panels("abc", columns=2, xlabel="rows", sharex=True)
    for panel, method in zip(axes.values(), ["CLRS", "DLLRS", "CLRS"], strict=True):
        panel.plot([0, 1], label=method, color=look.COLOURS[method])
        panel.legend()
    look.legend(figure)
    plt.close(figure)
    return figure


def test_one_legend_above_the_panels_and_the_same_bytes_in_any_style():
    figure = drawn()
    picture = export.picture(figure, "png")
    [legend] = figure.legends
    assert [text.get_text() for text in legend.get_texts()] == ["CLRS", "DLLRS"]
    figure.draw_without_rendering()
    for panel in figure.axes:
        assert panel.get_legend() is None
        assert not panel.get_tightbbox().overlaps(legend.get_window_extent())
    assert [bool(panel.get_xticklabels()) for panel in figure.axes] == [False, True, True]

    plt.style.use("dark_background")
    assert export.picture(drawn(), "png") == picture
    assert b"Software" not in picture


@pytest.mark.parametrize(
    "together",
    [
        ["Global", "CLRS", "DLLRS", "FADLLRS", "Algorithm 1", "Algorithm 2", "lrs"],
        ["Q-MDRA", "MDRAUCE", "MDRAUDD", "QGARA-FS", "lrs", "minimum"],
        ["positive", "boundary", "negative"],
    ],
)
def test_what_shares_a_figure_shares_no_colour(together):
    assert len({look.COLOURS[name] for name in together}) == len(together)


def test_frames_show_whole():
    look.apply()
    for frame in (pd.DataFrame({"a": ["x" * 300] * 70}), pd.DataFrame([range(70)])):
        assert "..." not in repr(frame) + frame._repr_html_()
