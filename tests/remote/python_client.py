"""Usage: python_client.py ADDRESS TOKEN. Holds the object until standard input has a line.

It needs only `protoc --python_out=. leases.proto`.
"""

import itertools
import select
import sys
import time
from typing import Any

import grpc  # type: ignore[import]
from leases_pb2 import LeaseReply, LeaseRequest  # type: ignore[import]

address, token = sys.argv[1:]
channel = grpc.insecure_channel(address)
sequence = itertools.count(1)


def call(method: str, **fields: object) -> Any:
    send = channel.unary_unary(f"/tenure.remote.v1.Leases/{method}",
                               LeaseRequest.SerializeToString, LeaseReply.FromString)
    return send(LeaseRequest(**fields), timeout=60)


opened = call("Dirty")
a_third = opened.lease_millis / 3000
reply = call("Dirty", lease=opened.lease, sequence=next(sequence), tokens=[token])
print("unknown" if reply.unknown_tokens else "held", flush=True)
while not select.select([sys.stdin], [], [], a_third)[0]:
    call("Dirty", lease=opened.lease, sequence=next(sequence))
for _ in range(3):  # one lease, for any client that it has passed the token to
    call("Dirty", lease=opened.lease, sequence=next(sequence))
    time.sleep(a_third)
call("Clean", lease=opened.lease, sequence=next(sequence), tokens=[token])
print("cleaned", flush=True)
