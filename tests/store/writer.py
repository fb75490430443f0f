"""Records traces, and prints each step once it is acknowledged: python writer.py HOME TRACES [BYTES]"""

import resource
import sys

from workbench import Workbench
from workbench.core.errors import StoreError

home, traces, *cap = sys.argv[1:]
gateway = Workbench(home).gateway
if cap:
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(cap[0]), resource.RLIM_INFINITY))
try:
    for _ in range(int(traces)):
        run = gateway.open("ask", "Write")
        for number in range(3):
            step = run.begin("call_tool", "kit.echo", {"number": number})
            step.result = "x" * 3000 * number
            run.end(step)
            print(f"{step.trace_id} {step.step}\n", end="", flush=True)
        run.finish("completed")
except StoreError as error:
    sys.exit(str(error))
