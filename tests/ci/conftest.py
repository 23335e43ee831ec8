import sys
from pathlib import Path

sys.path += [str(Path(__file__).parents[1] / name) for name in ("run", "tracker")]  # for their helpers
