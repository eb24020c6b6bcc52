"""The runner, the records and the look of the chapters. Experiments and claims are in the chapters.

A chapter starts a `Run`, and hands it each experiment to loop over the tables.
"""

import lazy_loader

# `Run` loads on first use, so that `lrs reproduce` does not wait for matplotlib.
__getattr__, *_ = lazy_loader.attach(__name__, submod_attrs={"run": ["Run"]})
