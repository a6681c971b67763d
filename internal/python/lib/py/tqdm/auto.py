"""The same progress bars as tqdm has."""

from . import tqdm as tqdm
from . import trange as trange
