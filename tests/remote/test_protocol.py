"""The service, as a client in another language meets it."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import grpc  # type: ignore[import]

from peers import LEASE, PATIENCE, PeersTest, Process, wait_until
from wire import Caller, generated


class Calls(PeersTest):
    @contextmanager
    def assert_status(self, code: str, cause: str = "") -> Iterator[None]:
        with self.assertRaises(grpc.RpcError) as raised:
            yield
        self.assertEqual(raised.exception.code().name, code)
        self.assertIn(cause, raised.exception.details())

    def test_a_short_python_client(self) -> None:
        server = self.server()
        (token,) = server.share()
        keeper = self.client(server.address)  # for as long as Python takes to start
        keeper.claim(token)
        client = Process("env", f"PYTHONPATH={generated.name}", sys.executable, "-B",
                         "python_client.py", server.address, token)
        self.addCleanup(client.finish)
        keeper.kill()
        wait_until(lambda: server.ask("clients") == "1")
        time.sleep(0.5 * LEASE)
        self.assertEqual((client.greeting, server.found(token)), ("held", [token]))
        self.assertEqual(client.ask("go on"), "cleaned")
        wait_until(server.released)

    def test_late_calls_and_those_of_another_client_release_nothing(self) -> None:
        server = self.server()
        caller = Caller(server.address)
        own, other = caller.open(), caller.open()
        held, witness = server.share(2)
        caller.call("Dirty", own, 5, held)
        for late in (4, 5):
            with self.assert_status("ABORTED"):
                caller.call("Clean", own, late, held)
        caller.call("Clean", other, 100, held)
        with self.assert_status("NOT_FOUND"):
            caller.call("Clean", bytes(16), 100, held)
        sequence = 6
        while not server.released():
            caller.call("Dirty", own, sequence := sequence + 1)
            time.sleep(0.1)
        self.assertEqual(server.found(held, witness), [held])

        caller.call("Clean", own, sequence + 2, held)
        with self.assert_status("ABORTED"):
            caller.call("Dirty", own, sequence + 1, held)
        wait_until(lambda: held in server.released())
        reply = caller.call("Dirty", caller.open(), 1, witness, held)
        self.assertEqual(reply.unknown_tokens, [0, 1])

    def test_malformed_calls_and_limits(self) -> None:
        server = self.server(lease=PATIENCE, max_clients=2, per_client=2)
        caller = Caller(server.address)
        lease = caller.open()
        first, second, third = server.share(3)
        for cause, given, sequence, tokens in [
                ("lease is malformed", b"", 1, [first]),
                ("lease is malformed", lease + b"x", 1, [first]),
                ("no sequence number", lease, 0, [first]),
                ("token 1 is malformed", lease, 1, [first, "\n" * 40]),
                ("at most 4096 tokens", lease, 1, [first] * 4097)]:
            for method in ("Dirty", "Clean"):
                with self.assert_status("INVALID_ARGUMENT", cause):
                    caller.call(method, given, sequence, *tokens)
        with self.assert_status("INTERNAL"):
            caller.send("Dirty", b"\xff" * 9)
        with self.assert_status("RESOURCE_EXHAUSTED", "larger than max"):
            caller.call("Dirty", bytes(5 << 20), 1)
        with self.assert_status("RESOURCE_EXHAUSTED", "max_objects_per_client"):
            caller.call("Dirty", lease, 1, first, second, third)
        caller.call("Dirty", lease, 2, third, second, third)
        orphan, last = caller.open(), caller.open()
        with self.assert_status("NOT_FOUND"):
            caller.call("Dirty", orphan, 1)
        caller.call("Dirty", last, 1)
        with self.assert_status("RESOURCE_EXHAUSTED", "max_clients of 2"):
            caller.open()
        self.assertEqual((server.ask("objects"), server.ask("clients")), ("3", "2"))

    def test_a_client_past_its_limit_gets_what_fits_and_keeps_it(self) -> None:
        server = self.server(per_client=100)
        client = self.client(server.address)
        tokens = server.share(101)
        client.ask("claim", *tokens)
        wait_until(lambda: client.ask("lost"))
        self.assertEqual((server.found(*tokens), client.ask("lost"), client.ask("losses")),
                         (tokens[:100], tokens[100], ""))

    def test_a_host_that_takes_only_small_messages(self) -> None:
        server = self.server(message_bytes=2000)
        client = self.client(server.address)
        tokens = server.share(500)
        client.claim(*tokens)
        self.assertEqual(client.ask("lost"), "")
        client.ask("drop", *tokens)
        wait_until(lambda: server.ask("objects") == "0")

    def test_the_hosts_credentials_and_interceptors_apply(self) -> None:
        with tempfile.TemporaryDirectory() as directory:
            key, certificate = Path(directory, "key"), Path(directory, "certificate")
            subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                            "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=localhost",
                            "-keyout", str(key), "-out", str(certificate)],
                           check=True, capture_output=True)
            server = self.server(lease=PATIENCE, key=key, certificate=certificate)
            refused = self.client(server.address, certificate=certificate, password="guess")
            admitted = [self.client(server.address, certificate=certificate, **way)
                        for way in ({"interceptor": "on"}, {"password": "open-sesame"})]
        (token,) = server.share()
        refused.ask("claim", token)
        wait_until(lambda: refused.ask("flush", 100) == "wrong password")
        wait_until(lambda: refused.ask("losses") == "unreachable")
        self.assertEqual(server.ask("clients"), "0")
        for client in admitted:
            client.claim(token)
            self.assertEqual(client.ask("lost"), "")
