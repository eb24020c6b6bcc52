"""Sphinx's settings for the book. The notebooks are shown as they were saved, never run."""

from lrs import __version__

project = html_title = "lrs: two rough-set papers, explained and rerun"
author = copyright = "The lrs contributors"
release = __version__

extensions = ["myst_nb", "sphinx-mathjax-offline"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
nb_execution_mode = "off"
nb_render_markdown_format = "myst"  # for the verdicts, which cells write as Markdown
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"

html_theme = "sphinx_book_theme"
html_theme_options = {"use_download_button": False, "show_toc_level": 1}
html_static_path = ["_static"]
html_css_files = ["book.css"]
html_copy_source = False
html_show_copyright = False
html_show_search_summary = False  # a page opened from disk may not fetch the others
