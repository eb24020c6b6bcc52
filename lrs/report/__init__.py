"""`lrs analyze` and `lrs predict`. docs/analyze.md says what they write and how it is worked out.

`source` reads and checks a file. `holdout`, `facts` and `screening` make the findings, which
page.html puts into words. `analyze` and `predict` join these steps and write the files.
"""
