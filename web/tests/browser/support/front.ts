/** Starts the real HAProxy and nginx, with the configurations in docker/. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import net from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import type { Server } from "./server";

export interface Front {
  readonly url: string;
  stop(): Promise<void>;
}

const inRepository = (file: string) => fileURLToPath(new URL(`../../../../${file}`, import.meta.url));

async function freePort(): Promise<number> {
  const listener = net.createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as net.AddressInfo;
  await once(listener.close(), "close");
  return port;
}

async function start(name: string, args: string[], url: string, variables = {}): Promise<Front> {
  // Debian installs both programs outside a user's PATH.
  const program = existsSync(`/usr/sbin/${name}`) ? `/usr/sbin/${name}` : name;
  const env = { PATH: process.env.PATH, ...variables };
  const child = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
  await once(child, "spawn");
  await expect(async () => {
    expect(child.exitCode, log).toBeNull();
    const socket = net.connect(Number(new URL(url).port), "127.0.0.1");
    await once(socket, "connect");
    socket.destroy();
  }).toPass({ timeout: 20_000 });
  return {
    url,
    async stop() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
  };
}

export async function startHaproxy(servers: readonly Server[], scratch: string): Promise<Front> {
  const [address, certificate] = [`127.0.0.1:${await freePort()}`, path.join(scratch, "voxcast.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test".split(" ");
  execFileSync("openssl", [...request, "-out", certificate, "-keyout", `${certificate}.key`], {
    stdio: "pipe",
  });
  return start("haproxy", ["-f", inRepository("docker/haproxy/haproxy.cfg")], `https://${address}/`, {
    PROXY_BIND: address,
    PROXY_CERTIFICATE: certificate,
    ...Object.fromEntries(servers.map(({ port }, i) => [`PROXY_GPU${i + 1}`, `127.0.0.1:${port}`])),
  });
}

export async function startNginx(server: Server, scratch: string): Promise<Front> {
  const port = await freePort();
  const copy = (file: string, from: string, to: string) => {
    const text = readFileSync(inRepository(file), "utf8");
    expect(text).toContain(from);
    writeFileSync(path.join(scratch, path.basename(file)), text.replace(from, to));
  };
  copy("docker/nginx/voxcast.conf", "127.0.0.1:8080", `127.0.0.1:${server.port}`);
  copy("tests/release/nginx.conf", "PORT", String(port));
  return start("nginx", ["-p", scratch, "-c", "nginx.conf"], `http://127.0.0.1:${port}/voxcast/`);
}
