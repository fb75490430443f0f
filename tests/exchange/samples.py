T0 = 1_790_000_000


def call(trace_id, step, tool="shop.total", **more):
    line = {"trace_id": trace_id, "step": step, "action": "call_tool", "tool": tool, "params": {"n": step}}
    return {name: value for name, value in (line | {"ts": T0 + (step or 0)} | more).items() if value is not None}


def content(workbench, columns=("step", "kind", "tool", "arguments", "result", "ok", "error_kind")):
    return workbench.steps()[list(columns)].astype(object).fillna("").to_dict("records")
