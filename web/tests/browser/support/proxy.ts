import { once } from "node:events";
import http from "node:http";
import net from "node:net";

export interface Proxy {
  readonly url: string;
  /** Requests that fell outside the prefix. */
  readonly strays: readonly string[];
  close(): void;
}

/** Serves the local `port` below `prefix`, as a notebook server's proxy does. */
export async function startProxy(prefix: string, port: number): Promise<Proxy> {
  const strays: string[] = [];
  const sockets = new Set<net.Socket>();

  const innerPath = ({ url = "" }: http.IncomingMessage): string | null => {
    if (url.startsWith(prefix)) return `/${url.slice(prefix.length)}`;
    strays.push(url);
    return null;
  };

  const proxy = http.createServer((request, response) => {
    const path = innerPath(request);
    if (path === null) return void response.writeHead(404).end();
    const { method, headers } = request;
    const inner = http.request({ host: "127.0.0.1", port, path, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    request.pipe(inner.on("error", () => response.destroy()));
  });

  proxy.on("upgrade", (request, socket) => {
    const path = innerPath(request);
    if (path === null) return void socket.destroy();
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    const inner = net.connect(port, "127.0.0.1");
    sockets.add(inner);
    inner.write(`GET ${path} HTTP/1.1\r\n${headers.join("")}\r\n`);
    socket.on("error", () => inner.destroy());
    inner.on("error", () => socket.destroy());
    socket.pipe(inner).pipe(socket);
  });

  proxy.on("connection", (socket) => sockets.add(socket));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(proxy.address() as net.AddressInfo).port}${prefix}`,
    strays,
    close() {
      proxy.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
