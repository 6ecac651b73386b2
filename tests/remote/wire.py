"""The protocol's messages, and a relay that mistreats them."""

import atexit
import importlib
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import]

from peers import LEASE, PATIENCE, own_host

SERVICE = "tenure.remote.v1.Leases"
PROTOS = Path(__file__).resolve().parents[2] / "include" / "tenure" / "remote"

generated = tempfile.TemporaryDirectory()
atexit.register(generated.cleanup)
subprocess.run([os.environ["PROTOC"], "-I", PROTOS, f"--python_out={generated.name}",
                "leases.proto"], check=True)
sys.path.append(generated.name)
messages: Any = importlib.import_module("leases_pb2")


class Caller:
    """Makes whatever calls it is told to."""

    def __init__(self, address: str) -> None:
        self.channel = grpc.insecure_channel(address)

    def send(self, method: str, request: bytes) -> bytes:
        reply: bytes = self.channel.unary_unary(f"/{SERVICE}/{method}")(request, timeout=PATIENCE)
        return reply

    def call(self, method: str, lease: bytes = b"", sequence: int = 0, *tokens: str) -> Any:
        request = messages.LeaseRequest(lease=lease, sequence=sequence, tokens=tokens)
        return messages.LeaseReply.FromString(self.send(method, request.SerializeToString()))

    def open(self) -> bytes:
        return bytes(self.call("Dirty").lease)


class Relay:
    """Stands between a client and a server. While `is_faulty`, it mistreats every other call."""

    FAULTS = ["drop the call", "drop the reply", "delay", "repeat now", "repeat later"]

    def __init__(self, address: str) -> None:
        self.is_faulty = False
        self.is_cut = False
        self.calls: list[tuple[str, Any]] = []
        self.faults: Counter[str] = Counter()
        self.server = Caller(address)
        self.listener = grpc.server(ThreadPoolExecutor(8))
        handlers = {method: grpc.unary_unary_rpc_method_handler(partial(self.relay, method))
                    for method in ("Dirty", "Clean")}
        self.listener.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE,
                                                                                     handlers)])
        host = own_host()
        self.address = f"{host}:{self.listener.add_insecure_port(f'{host}:0')}"
        self.listener.start()

    def stop(self) -> None:
        self.listener.stop(None)

    def send_quietly(self, method: str, request: bytes, delay: float = 0) -> None:
        time.sleep(delay)
        try:
            self.server.send(method, request)
        except grpc.RpcError:
            self.faults["refused"] += 1

    def relay(self, method: str, request: bytes, context: Any) -> bytes:
        self.calls.append((method, messages.LeaseRequest.FromString(request)))
        is_mistreated = self.is_faulty and len(self.calls) % 2 == 0
        fault = self.FAULTS[len(self.calls) // 2 % len(self.FAULTS)] if is_mistreated else ""
        self.faults[fault] += 1
        if fault in ("delay", "repeat later"):
            threading.Thread(target=self.send_quietly, daemon=True,
                             args=(method, request, random.uniform(0, LEASE))).start()
        if fault in ("drop the reply", "repeat now"):
            self.send_quietly(method, request)
        if self.is_cut or fault in ("drop the call", "drop the reply", "delay"):
            context.abort(grpc.StatusCode.UNAVAILABLE, "lost on the way")
        try:
            return self.server.send(method, request)
        except grpc.RpcError as error:
            context.abort(error.code(), error.details())
            raise
