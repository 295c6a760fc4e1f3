"""A loopback relay in front of an HTTP server, which counts what passes."""

import re
import socket
import socketserver
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_REQUEST = re.compile(rb"(GET|PUT|POST|DELETE|HEAD) (\S+) HTTP/1\.1\r\n")


@contextmanager
def counting_relay(port: int) -> Iterator[tuple[int, Counter[str]]]:
    """Yields the relay's port, and counts by method (LIST apart) and of bytes "up" and "down"."""
    counts: Counter[str] = Counter()

    def carry(source: socket.socket, target: socket.socket, way: str) -> None:
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            while data := source.recv(1 << 16):
                counts[way] += len(data)
                if way == "up" and (request := _REQUEST.match(data)):
                    is_listing = re.search(rb"list-type=|comp=list", request[2])
                    counts["LIST" if is_listing else request[1].decode()] += 1
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection(("127.0.0.1", port)) as server:
                back = threading.Thread(target=carry, args=(server, self.request, "down"))
                back.start()
                carry(self.request, server, "up")
                back.join()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield relay.server_address[1], counts
        relay.shutdown()
