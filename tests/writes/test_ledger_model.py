"""Seeded histories of kills, overlaps, edits and faults: each intended write happens once or is reported."""

import os
import random

import pytest

from tests.support.stores import BOTH
from tests.writes.skills import batch_process
from workbench.tables.write import write_table

FATES = {"ok": 78, "refuse": 8, "lose": 4, "drop": 4, "kill before": 3, "kill after": 3}


class History:
    def __init__(self, seed, wb, bank):
        self.chance, self.wb, self.bank = random.Random(seed), wb, bank
        self.file, self.processes = wb.home / "accounts.csv", []
        bank.listed = self.listed

    def listed(self, account):
        """In any order, and perhaps with invoices that are paid already."""
        due = [each for each in self.bank.invoices[account] if ("pay", each) not in self.bank.made or self.coin()]
        return self.chance.sample(due, len(due))

    def coin(self):
        return self.chance.random() < 0.5

    def fate(self, _):
        (fate,) = self.chance.choices(list(FATES), list(FATES.values()))
        if fate.startswith("kill"):
            if alive := [each for each in self.processes if each.pid]:
                self.chance.choice(alive).kill()
            return "drop" if fate == "kill before" else "ok"
        return fate

    def edit(self):
        invoices = self.bank.invoices
        for _ in range(2):
            invoices[f"a{len(invoices)}"] = []
        for account, own in invoices.items():
            own += [f"{account}-{len(own) + n}" for n in range(self.chance.randint(0, 2))]
        accounts = self.chance.sample(list(invoices), len(invoices))
        write_table([{"account": each, "note": self.chance.random()} for each in accounts], self.file)

    def storm(self):
        self.bank.fate = self.fate
        self.processes = [
            batch_process(self.wb.home, "settle", self.file, concurrency=3) for _ in range(1 + self.coin())
        ]
        for process in self.processes:
            process.start()
        for process in self.processes:
            process.join()
            assert process.exitcode in (0, -9)
        self.bank.fate = lambda _: "ok"

    def intended(self, account):
        pays = [("pay", each) for each in self.bank.invoices[account]]
        return [("open_case", account), *pays, ("mail", f"{account}@example.com")]

    def calm_run(self):
        """With no new fault, a row has made all its writes, or is held up by one that is reported."""
        frame = self.wb.batch("settle", self.file, progress=False)
        unknown = self.wb.unknown_writes()
        for row in frame.itertuples():
            if row.status == "completed":
                assert all(self.bank.made[write] == 1 for write in self.intended(row.account)), row
            else:
                assert row.status == "needs_review" and any(each in row.answer for each in unknown["id"]), row
        if self.coin():
            write_table(frame, self.file)
        return frame

    def settle(self):
        """As a person would, by looking at the bank's own records."""
        redact = self.wb.store.redactor.value
        made = {(f"bank.{tool}", redact(value)): value for tool, value in self.bank.made}
        for write in self.wb.unknown_writes().itertuples():
            value = made.get((write.tool, next(iter(write.arguments.values()))))
            self.wb.settle_write(write.id, value is not None, result={"email": f"{value}@example.com"})


@BOTH
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "1"))))
def test_each_intended_write_happens_once_or_is_reported(seed, wb, bank):
    history = History(2 * seed + wb.store.shared, wb, bank)
    for _ in range(4):
        history.edit()
        history.storm()
        if history.coin():
            history.calm_run()
        if history.coin():
            history.settle()
        assert max(bank.made.values(), default=1) == 1
    history.settle()
    frame = history.calm_run()
    assert set(frame["status"]) == {"completed"} and wb.unknown_writes().empty and wb.verify().ok
    assert bank.made == {write: 1 for each in bank.invoices for write in history.intended(each)}
