"""Proxies and false servers for the client to talk to. All of them listen on loopback."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


@contextmanager
def listening(handle, tls=None):
    """Calls `handle(link, head)` for each connection. The listener keeps their `heads` and `links`."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), tls.wrap_socket(self.request, True) if tls else self.request as link:
                listener.links.append(link)
                listener.heads.append(head := read_head(link))
                handle(link, head)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        listener.daemon_threads = True
        listener.heads, listener.links, listener.port = [], [], listener.server_address[1]
        listener.url = f"http://127.0.0.1:{listener.port}/"
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        try:
            yield listener
        finally:
            listener.shutdown()


def read_head(link):
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        if not (byte := link.recv(1)):
            raise ConnectionResetError
        head += byte
    return head.decode()


def answering(status, body="", headers=""):
    text = f"HTTP/1.1 {status}\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}"
    return lambda link, head: link.sendall(text.encode())


def silent(link, head):
    while link.recv(65536):
        pass


def relaying(port, rewrite=lambda head: head):
    """A proxy, forward or reverse, that knows only the server at `port`."""

    def relay(link, head):
        with socket.create_connection(("127.0.0.1", port)) as server:
            if head.startswith("CONNECT"):
                link.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                server.sendall(rewrite(head).encode())
            while True:
                for source in select.select([link, server], [], [])[0]:
                    if not (piece := source.recv(65536)):
                        return
                    (server if source is link else link).sendall(piece)

    return relay
