"""The chapters and the docs as a static site."""
