"""Li et al. (2020): quick maximum distribution reduction."""
