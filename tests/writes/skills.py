"""Skills for the bank, and a batch in a process that a test may kill."""

import multiprocessing
import os

from workbench import Workbench

POLICY = "[policy]\ntimeout = 120\nbreaker_failures = 1000\n"
SKILLS = {
    "pay": """
        description: Pay one invoice.
        input: {type: object, properties: {invoice: {type: string}}, required: [invoice]}
        tools: ['*']
        steps:
          - {id: paid, tool: pay, arguments: {invoice: "{{ input.invoice }}", memo: "{{ trace_id }}"}}
        answer: "Paid {{ steps.paid.paid }}."
    """,
    "pay-all": """
        description: Pay an account's invoices.
        tools: ['*']
        steps:
          - {id: due, tool: unpaid, arguments: {account: "{{ input.account }}"}}
          - {id: paid, tool: pay, for_each: steps.due.invoices, arguments: {invoice: "{{ item }}"}}
        answer: "Paid {{ steps.paid | map(attribute='paid') | join }}."
    """,
    "settle": """
        description: Open a case, pay an account's invoices, and tell the case's handler.
        tools: ['*']
        steps:
          - {id: case, tool: open_case, arguments: {account: "{{ input.account }}"}}
          - {id: due, tool: unpaid, arguments: {account: "{{ input.account }}"}, needs: [case]}
          - {id: paid, tool: pay, for_each: steps.due.invoices, concurrency: 2, arguments: {invoice: "{{ item }}"}}
          - {id: told, tool: mail, arguments: {to: "{{ steps.case.email }}"}, needs: [paid]}
    """,
    "notify": """
        description: Pay an invoice, and tell someone.
        tools: ['*']
        steps:
          - {id: paid, tool: pay, arguments: {invoice: "{{ input.invoice }}"}}
          - {id: told, tool: mail, arguments: {to: "{{ input.to }}"}, needs: [paid]}
    """,
}

# Forked from a process that has done the imports, a batch starts in a tenth of the time.
_PROCESSES = multiprocessing.get_context("forkserver")
_OWN = ("app.workbench", "agent.agent", "client.session", "store.shared.shared_store")
_PROCESSES.set_forkserver_preload([__name__, "pandas", "mcp", *(f"workbench.{name}" for name in _OWN)])


def _batch(home, skill, rows, options, environment):
    os.environ.clear()
    os.environ.update(environment)
    with Workbench(home) as wb:
        wb.batch(skill, rows, progress=False, **options)


def batch_process(home, skill, rows, **options):
    return _PROCESSES.Process(target=_batch, args=(home, skill, rows, options, dict(os.environ)), daemon=True)
