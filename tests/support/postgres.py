"""A PostgreSQL server of the tests' own, which they may kill, and a relay in front of it that can be slow."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import psutil
import psycopg

from tests.support.servers.launch import until
from workbench.config.store import Database
from workbench.store.database import Store
from workbench.text.redact import Redactor

KEY = "5a" * 32
PASSWORD = "tulip-" + secrets.token_hex(6)
#: It refuses to run as root.
_AS = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.name == "posix" and not os.geteuid() else {}


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH. None when there is none."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, *settings, host="127.0.0.1"):
        self.host, self.port, self._settings, self._names = host, _free_port(), settings, count()
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self._process = None

    def __enter__(self):
        (self.folder / "password").write_text(PASSWORD)
        if _AS:
            shutil.chown(self.folder, "postgres")
        # A language's collation, as most servers have, sorts text otherwise than SQLite does.
        options = ["-U", "team", "-A", "md5", "--pwfile=password", "-E", "UTF8", "--no-sync", "--locale=C.UTF-8"]
        icu = ["--locale-provider=icu", "--icu-locale=en"]
        subprocess.run(
            [programs() / "initdb", "data", *options, *icu], cwd=self.folder, check=True, capture_output=True, **_AS
        )
        with (self.folder / "data" / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet md5\n")
        self.start()
        self.run("CREATE DATABASE prepared")
        Store(Database.parse(self.url("prepared"), ""), Redactor(bytes.fromhex(KEY))).close()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def start(self):
        settings = [f"listen_addresses={self.host}", f"port={self.port}", "unix_socket_directories=", *self._settings]
        command = [programs() / "postgres", "-D", "data", *(f"--{each}" for each in settings)]
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(command, cwd=self.folder, stderr=log, **_AS)
        self.pid = self._process.pid
        until(self._answers)

    def kill(self):
        """Every process of it at once, with no chance to write anything."""
        if self._process.poll() is None:
            (server := psutil.Process(self._process.pid)).suspend()
            everyone = [*server.children(), server]
            for each in everyone:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            self._process.wait()
            until(lambda: not any(map(_runs, everyone)))
            (self.folder / "data" / "postmaster.pid").unlink()

    def url(self, name, user="team", port=None):
        return f"postgresql://{user}:{PASSWORD}@{self.host}:{port or self.port}/{name}"

    def database(self, *, empty=False):
        """The name of a new one. Unless it is ``empty``, it has the store's tables, made with ``KEY``."""
        name = f"team{next(self._names)}"
        self.run(f"CREATE DATABASE {name}" + " TEMPLATE prepared" * (not empty))
        return name

    def connect(self, name="postgres"):
        return psycopg.connect(self.url(name), autocommit=True, options="-c search_path=workbench")

    def run(self, sql, name="postgres"):
        with self.connect(name) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def _answers(self):
        assert self._process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.run("SELECT 1")
        except psycopg.OperationalError:
            return False


def _runs(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Relay:
    """Passes connections on to the server while ``flowing`` is set. It counts the exchanges, and can lose an answer."""

    def __init__(self, server):
        self._server, self._listener = server, socket.create_server(("127.0.0.1", 0))
        self.port, self.flowing, self.refusing = self._listener.getsockname()[1], threading.Event(), False
        #: The answer to the next request that holds these bytes is lost with its connection.
        self.lose_answer_to = None
        #: How many messages have had to wait.
        self.held = 0
        self._sockets = []
        self.flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Drop every connection, and take no new one until ``refusing`` is cleared."""
        self.refusing = True
        while self._sockets:
            with suppress(OSError):
                self._sockets.pop().shutdown(socket.SHUT_RDWR)

    def close(self):
        self.flowing.set()
        self.cut()
        with closing(self._listener), suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self.refusing:
                    client.close()
                    continue
                server = socket.create_connection((self._server.host, self._server.port))
                self._sockets += client, server
                doomed = threading.Event()
                for ends in ((client, server, doomed, True), (server, client, doomed, False)):
                    ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, target, doomed, asking):
        with closing(source), suppress(OSError):
            while data := source.recv(65536):
                self.held += not self.flowing.is_set()
                self.flowing.wait()
                if asking and self.lose_answer_to and self.lose_answer_to in data:
                    self.lose_answer_to = None
                    doomed.set()
                elif doomed.is_set() and not asking:
                    time.sleep(0.1)
                    break
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
