"""Stands between Skep and a server of the test's, to cut the line at a chosen request."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

from loopback import LOOPBACK


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__((LOOPBACK, 0), Line)
        self.target = port
        self.port = self.server_address[1]
        self.requests = []
        self.awaited = []
        self.clients = []
        self.followed = None  # The connection that held the first awaited text.
        self.turn = None  # A lock, to pass on one short request and its answer at a time.
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def cut_at(self, *texts, deliver, action=lambda: None):
        """Once the requests of one connection have held each text in turn, runs `action` and drops
        it. The last request reaches the server only with `deliver`; its answer never comes back."""
        self.deliver, self.action, self.followed = deliver, action, None
        self.awaited = [text.encode() for text in texts]

    def hang_up(self):
        for client in self.clients.copy():
            with suppress(OSError):  # It has ended already.
                client.shutdown(socket.SHUT_RDWR)

    def is_cut_at(self, line, request):
        self.requests.append(request)
        # A lease may be renewed on another connection at any time.
        if not self.awaited or self.awaited[0] not in request or self.followed not in (None, line):
            return False
        self.followed = line
        self.awaited.pop(0)
        return not self.awaited


class Line(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        relay.clients.append(client)
        with suppress(OSError), socket.create_connection((LOOPBACK, relay.target)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 20)
                if not data:
                    return
                if source is client and relay.is_cut_at(self, data):
                    if relay.deliver:
                        server.sendall(data)
                        server.recv(1 << 20)
                    relay.action()
                    return
                if source is client and relay.turn:
                    with relay.turn:
                        server.sendall(data)
                        source, data = server, server.recv(1 << 20)
                (server if source is client else client).sendall(data)
