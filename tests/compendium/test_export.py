import matplotlib.pyplot as plt
import pandas as pd

from lrs.compendium import export, look


def test_a_pdf_is_vector_with_its_fonts_embedded_and_no_date():
    look.apply()
    figure, panel = plt.subplots()
    panel.set_title("α = 0.7")
    pdf = export.picture(figure, "pdf")
    plt.close(figure)
    assert b"/FontFile2" in pdf
    assert not [word for word in (b"/Type3", b"/Subtype /Image", b"CreationDate") if word in pdf]


def test_names_stay_text_in_every_part_of_a_latex_table():
    name, escaped = r"[a_b & 5% \input{x}<", r"{[}a\_b \& 5\% \textbackslash{}input\{x\}$<$"
    labels = pd.MultiIndex.from_tuples([(name, name)], names=[name, name])
    text = export.latex(pd.DataFrame([[name]], labels, labels))
    assert text.count(escaped) == text.count("input") == 9
