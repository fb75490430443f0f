"""``%load_ext workbench`` beside ``import pandas``, each in a new IPython process."""

import subprocess
import sys
from statistics import median

SCRIPT = """
import time
from IPython import InteractiveShell
shell = InteractiveShell.instance()
began = time.perf_counter()
shell.run_cell({cell!r}).raise_error()
print(time.perf_counter() - began)
"""

for cell in ("import pandas", "%load_ext workbench"):
    runs = [float(subprocess.check_output([sys.executable, "-c", SCRIPT.format(cell=cell)])) for _ in range(7)]
    print(f"{cell:20} {median(runs) * 1000:6.0f} ms")
