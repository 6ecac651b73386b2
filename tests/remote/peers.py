"""Servers and clients, each a process of its own, on loopback."""

import os
import random
import signal
import subprocess
import time
import unittest
from collections.abc import Callable
from pathlib import Path

PEER = Path(os.environ["TENURE_PEER"])
LEASE = 3.0
PATIENCE = 120

os.environ.update(no_grpc_proxy="127.0.0.1", grpc_proxy="", GRPC_ENABLE_FORK_SUPPORT="0")


def own_host() -> str:
    """With an address of its own, a server that restarts finds its port free."""
    return "127." + ".".join(str(random.randint(1, 254)) for _ in range(3))


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


class Process:
    def __init__(self, *command: object) -> None:
        self.process = subprocess.Popen(list(map(str, command)), text=True, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)
        self.is_killed = False
        self.greeting = self.read()

    def read(self) -> str:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        assert line, "it has ended"
        return line.strip()

    def say(self, *words: object) -> None:
        print(*words, file=self.process.stdin, flush=True)

    def ask(self, *words: object) -> str:
        self.say(*words)
        return self.read()

    def freeze(self) -> None:
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self.process.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        self.is_killed = True
        self.process.kill()
        self.process.wait()

    def finish(self) -> str:
        """Returns its last words. It may be called again."""
        if self.process.stdin and self.process.stdin.closed:
            return ""
        self.thaw()
        try:
            words: str = self.process.communicate(timeout=PATIENCE)[0]
            assert self.is_killed or self.process.returncode == 0, self.process.returncode
            return words
        finally:
            self.process.kill()


class Server(Process):
    address = ""

    def share(self, count: int = 1) -> list[str]:
        return self.ask("share", count).split()

    def found(self, *tokens: str) -> list[str]:
        """Those that name an object."""
        numbers = self.ask("find", *tokens).split()
        return [token for token, number in zip(tokens, numbers, strict=True) if number != "null"]

    def released(self) -> list[str]:
        return [entry.split(":")[0] for entry in self.ask("released").split()]


class Client(Process):
    def claim(self, *tokens: str) -> None:
        assert self.ask("claim", *tokens) == ""
        assert self.ask("flush", PATIENCE * 1000) == ""


class PeersTest(unittest.TestCase):
    def server(self, address: str = "", lease: float = LEASE, **settings: object) -> Server:
        address = address or f"{own_host()}:0"
        server = Server(PEER, f"listen={address}", f"lease={lease * 1000:.0f}",
                        *(f"{name}={value}" for name, value in settings.items()))
        self.addCleanup(server.finish)
        server.address = f"{address.split(':')[0]}:{server.greeting}"
        return server

    def client(self, address: str, **settings: object) -> Client:
        client = Client(PEER, f"connect={address}",
                        *(f"{name}={value}" for name, value in settings.items()))
        self.addCleanup(client.finish)
        return client

    def pair(self, count: int = 1, **settings: object) -> tuple[Server, Client, list[str]]:
        """A client that holds `count` objects."""
        server = self.server()
        client = self.client(server.address, **settings)
        tokens = server.share(count)
        client.claim(*tokens)
        return server, client, tokens
