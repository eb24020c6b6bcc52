"""The public names. `__init__.py` loads each on first use."""

from . import distributed as distributed
from . import estimators as estimators
from . import papers as papers
from .approximation.live import LiveTable as LiveTable
from .approximation.regions import regions as regions
from .approximation.relations import Dominance as Dominance
from .approximation.relations import Neighbourhood as Neighbourhood
from .datasets import load_dataset as load_dataset
from .induction.exact_rules import rules as rules
from .reading import read_table as read_table
from .reduction.exact import all_reducts as all_reducts
from .reduction.exact import minimum_reduct as minimum_reduct
from .reduction.reducts import core as core
from .reduction.reducts import is_reduct as is_reduct
from .reduction.reducts import reduct as reduct
from .table.decision_table import DecisionTable as DecisionTable

__version__: str
