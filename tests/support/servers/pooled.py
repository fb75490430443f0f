"""A pool on a loop of its own, with plain blocking calls."""

import pytest

from workbench.client.loop import Loop
from workbench.client.pool import Pool
from workbench.config.servers import load_servers
from workbench.config.settings import Settings
from workbench.config.workspace import Workspace
from workbench.core.errors import CallError


class Pooled:
    def __init__(self, home, servers, **connections):
        settings = Settings({"connections": {"start_timeout": 120, **connections}})
        self.loop = Loop()
        self.pool = Pool(load_servers(servers, home), Workspace(home), settings, lambda text: text)
        self.loop.run(self.pool.start)

    def begin(self, tool, arguments=None, **options):
        """The future of a call to ``server.tool``."""
        return self.loop.submit(self._call, tool, arguments, options)

    def call(self, tool, arguments=None, **options):
        return self.loop.run(self._call, tool, arguments, options)

    def failure(self, tool, arguments=None, **options):
        with pytest.raises(CallError) as caught:
            self.call(tool, arguments, **options)
        return caught.value

    def read(self, server, uri):
        return self.loop.run(lambda: self.pool.read_resource(server, uri, timeout=60, meta={}))

    def prompt(self, server, name, arguments):
        return self.loop.run(lambda: self.pool.get_prompt(server, name, arguments, timeout=60, meta={}))

    def state(self, name):
        return next(state for state in self.pool.states() if state.name == name)

    def descriptions(self):
        return {tool.name: tool.description for tool in self.pool.tools()}

    def close(self):
        self.loop.run(self.pool.aclose)
        self.loop.close()

    async def _call(self, tool, arguments, options):
        return await self.pool.call_tool(*tool.split(".", 1), arguments or {}, **{"timeout": 60, "meta": {}, **options})
