"""A real language model through ``%%ask``, an evaluation and the judge.

    llama-server -m smollm2-1.7b-instruct-q4_0.gguf -c 8192 -np 1 --chat-template-file benchmarks/smollm2_tools.jinja
    python benchmarks/real_model.py --url http://127.0.0.1:8080/v1 --data DIR [ask] [evaluate] [judge]

DIR holds bfcl/, with BFCL's questions and possible_answer/, and runs/airline.json, tau-bench's conversations.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from workbench.core.rates import rate

SETTINGS = """
[models.openai]
base_url = "{url}"
max_tokens = 200
timeout = 1800
extra_body = {{ temperature = 0 }}

[agent]
max_seconds = 3600

[evals]
concurrency = 1
"""
SERVERS = {"mcpServers": {"time": {"command": sys.executable, "args": ["-m", "mcp_server_time"]}}}
#: Written for this benchmark. Each has the tool that it needs, and what a right call's result holds.
REQUESTS = [
    ("What time is it in Tokyo?", "get_current_time", "+09:00"),
    ("Tell me the current time in Nairobi.", "get_current_time", "+03:00"),
    ("Convert 09:30 from Asia/Shanghai to Asia/Tokyo.", "convert_time", "T10:30"),
    ("It is 14:00 in Dubai. What time is that in Singapore?", "convert_time", "T18:00"),
    ("现在上海几点？", "get_current_time", "+08:00"),
    ("把东京时间 20:00 换算成上海时间", "convert_time", "T19:00"),
    ("Thanks, that is all.", None, ""),
    ("What is the capital of France?", None, ""),
]


def ask(shell, wb, options):
    right = finished = 0
    for request, tool, sign in REQUESTS:
        shell.run_cell_magic("ask", f"--model {options.model} --new --out trace", request)
        trace = shell.user_ns["trace"]
        calls = [step for step in trace.steps if step.kind == "call_tool"]
        right += any(step.tool == f"time.{tool}" and sign in str(step.result) for step in calls) if tool else not calls
        finished += trace.status == "completed"
        made = [(step.tool, step.arguments, step.status) for step in calls]
        print(f"{request}\n  {made}\n  {trace.status}: {trace.answer[:300]!r}", flush=True)
    print(f"The right call, or rightly none: {rate(right, len(REQUESTS))}. Completed: {finished}.")


def evaluate(shell, wb, options):
    source, folder = options.data / "bfcl", wb.home / "bfcl"
    shutil.copytree(source / "possible_answer", folder / "possible_answer", copy_function=shutil.copyfile)
    for name, count in (("BFCL_v4_multiple.json", options.cases), ("BFCL_v4_irrelevance.json", options.cases // 2)):
        lines = random.Random(0).sample((source / name).read_text("utf-8").splitlines(), count)
        (folder / name).write_text("\n".join(lines), "utf-8")
        runs = [wb.evaluate(folder / name, model=model, progress=False) for model in (options.model, "local")]
        print(name, runs[0], wb.leaderboard(runs), wb.leaderboard(runs, on="exact"), sep="\n")
        print({key: runs[0].metrics.get(key) for key in ("input_tokens", "output_tokens", "latency_p50_ms")})
        print(runs[0].to_frame().query("exact != True")[["expected", "selected", "reason", "error"]].to_string())


def judge(shell, wb, options):
    runs = json.loads((options.data / "runs" / "airline.json").read_text("utf-8"))
    # A CPU reads slowly: the shortest, as many that failed as that succeeded.
    runs.sort(key=lambda run: len(json.dumps(run["traj"])))
    sides = ([run for run in runs if run["reward"] == reward] for reward in (0, 1))
    sample = [run for side in sides for run in side[: options.conversations // 2]]
    wb.import_traces(sample, agent="airline", outcome="reward")
    judged = wb.judge(options.model, agent="airline")
    print(judged, *judged.errors.values(), wb.agreement().to_string(), sep="\n")


PARTS = {"ask": ask, "evaluate": evaluate, "judge": judge}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--url", required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="openai:smollm2")
    parser.add_argument("--cases", type=int, default=16)
    parser.add_argument("--conversations", type=int, default=6)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "workbench.toml").write_text(SETTINGS.format(url=options.url))
        Path(folder, "mcp.json").write_text(json.dumps(SERVERS))
        shell = InteractiveShell.instance()
        shell.run_line_magic("load_ext", "workbench")
        with shell.run_line_magic("mcp", f"connect {folder}/mcp.json --home {folder}") as wb:
            for part in options.parts:
                PARTS[part](shell, wb, options)


if __name__ == "__main__":
    main()
