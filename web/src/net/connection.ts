import { parseFrame, type Frame, type FrameHeader } from "../protocol/frame";
import { parseMessage, type Hello, type Reply, type Request } from "../protocol/messages";
import { subprotocols } from "./token";

export interface ConnectionListener {
  hello(hello: Hello): void;
  reply(reply: Reply): void;
  /** Frames come in order. The bitmap is closed when this returns. */
  frame(header: FrameHeader, bitmap: ImageBitmap): void;
  /** The server sent something that could not be read. The connection goes on. */
  unreadable(reason: string): void;
  lost(): void;
}

/** One WebSocket. It numbers requests, and decodes and acknowledges frames. */
export class Connection {
  private readonly socket: WebSocket;
  private listener: ConnectionListener | null;
  private lastId = 0;
  // One chain for all panes, because an acknowledgement covers every earlier frame.
  private delivered = Promise.resolve();

  constructor(volume: string, token: string | null, listener: ConnectionListener) {
    const url = new URL(`ws?volume=${encodeURIComponent(volume)}`, location.href);
    url.protocol = url.protocol === "https:" ? "wss:" : "ws:";
    this.listener = listener;
    this.socket = new WebSocket(url, subprotocols(token));
    this.socket.binaryType = "arraybuffer";
    this.socket.onmessage = (event: MessageEvent<string | ArrayBuffer>) => this.receive(event.data);
    this.socket.onclose = () => this.listener?.lost();
  }

  /** Returns the id that replies and frames will carry. */
  request(request: Request): number {
    this.send({ ...request, id: ++this.lastId });
    return this.lastId;
  }

  /** The listener hears nothing more, not even of frames that are being decoded. */
  close(): void {
    this.listener = null;
    this.socket.close();
  }

  private send(message: object): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private receive(data: string | ArrayBuffer): void {
    try {
      if (typeof data === "string") this.receiveText(data);
      else this.receiveFrame(parseFrame(data));
    } catch (error) {
      this.report(error);
    }
  }

  private receiveText(text: string): void {
    const message = parseMessage(text);
    if (message?.type === "hello") this.listener?.hello(message);
    else if (message) this.listener?.reply(message);
  }

  private receiveFrame({ header, image }: Frame): void {
    // Decoding starts now, alongside that of earlier frames; only drawing waits its turn.
    const decoding = createImageBitmap(new Blob([image], { type: `image/${header.format}` }), {
      colorSpaceConversion: "none",
    }).catch((error: unknown) => this.report(error));

    this.delivered = this.delivered.then(async () => {
      const bitmap = await decoding;
      try {
        if (bitmap) this.listener?.frame(header, bitmap);
      } catch (error) {
        this.report(error);
      } finally {
        bitmap?.close();
        // Also after a failure, or the server would wait for this frame for ever.
        this.send({ type: "ack", frame: header.frame });
      }
    });
  }

  private report(error: unknown): void {
    this.listener?.unreadable(error instanceof Error ? error.message : String(error));
  }
}
