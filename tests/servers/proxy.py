"""A TCP proxy that can be opened late, and can cut a connection in the middle of a call."""

import socket
from contextlib import suppress
from threading import Thread

from tests.servers.process import free_port


class Proxy:
    """Refuses connections until it is opened."""

    def __init__(self, target):
        host, port = target.rsplit(":", 1)
        self._target, self.port = (host, int(port)), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self._sockets = []
        self._cut_at = None
        self.cuts = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def open(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self._sockets.append(listener)
        Thread(target=self._accept, args=[listener], daemon=True).start()
        return self

    def close(self):
        _hang_up(*self._sockets)

    def cut_next(self, marker, *, delivered):
        """Cut the next request that holds these bytes: within them, or in place of the server's reply."""
        self._cut_at = marker, delivered

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                server = socket.create_connection(self._target)
                self._sockets += client, server
                doomed = []
                for pump in (self._requests, self._replies):
                    Thread(target=pump, args=[client, server, doomed], daemon=True).start()

    def _requests(self, client, server, doomed):
        with suppress(OSError):
            while data := client.recv(2**20):
                if self._cut_at and (at := data.find(self._cut_at[0])) >= 0:
                    (_, delivered), self._cut_at = self._cut_at, None
                    doomed.append(True)
                    self.cuts += 1
                    if not delivered:
                        server.sendall(data[: at + 1])
                        break
                server.sendall(data)
        _hang_up(client, server)

    def _replies(self, client, server, doomed):
        with suppress(OSError):
            while (data := server.recv(2**20)) and not doomed:
                client.sendall(data)
        _hang_up(client, server)


def _hang_up(*sockets):
    for one in sockets:
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
        one.close()
