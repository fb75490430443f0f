"""Receiving an agent's spans, for ``workbench receive`` and ``wb.receive``."""

from __future__ import annotations

import os

from workbench.app.services import Services
from workbench.config.policy import Policy
from workbench.exchange.receiver.collector import Collector
from workbench.exchange.receiver.receiver import Receiver, ReceiverAddress
from workbench.store.database import Store

USUAL_PORT = 4318
#: An exporter gives a request ten seconds with all its tries, so it must hear of a locked store well before.
LOCK_WAIT_SECONDS = 3.0


def receive(services: Services, http: int | str | None, grpc: int | str | None, agent: str | None) -> Receiver:
    token = os.environ.get(ReceiverAddress.variable)
    wanted = (USUAL_PORT if http is None and grpc is None else http, grpc)
    addresses = [None if each is None else ReceiverAddress.parse(str(each), token) for each in wanted]
    if services.receiver:
        services.receiver.stop()
    services.redactor.add_secrets(each.token for each in addresses if each)
    store = Store(services.place, services.redactor, LOCK_WAIT_SECONDS)
    services.receiver = Receiver(Collector(store, Policy(services.settings), agent), *addresses)
    return services.receiver
