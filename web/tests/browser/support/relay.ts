import type { Page } from "@playwright/test";

export interface WireFrame {
  readonly header: { readonly frame: number; readonly final: boolean; readonly [field: string]: unknown };
  readonly image: Buffer;
}

function decode(message: Buffer): WireFrame {
  const imageStart = 4 + message.readUInt32LE();
  const header = JSON.parse(message.toString("utf8", 4, imageStart)) as WireFrame["header"];
  return { header, image: message.subarray(imageStart) };
}

function encode({ header, image }: WireFrame): Buffer {
  const text = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(text.length);
  return Buffer.concat([length, text, image]);
}

/**
 * Lets a test alter or hold back the real server's frames on their way to the page.
 * Returns a list that fills with the frame numbers that the page acknowledges.
 */
export async function interceptFrames(
  page: Page,
  handle: (frame: WireFrame, send: (frame: WireFrame) => void) => void,
): Promise<readonly number[]> {
  const acknowledged: number[] = [];
  await page.routeWebSocket(/\/ws\?/, (toPage) => {
    const toServer = toPage.connectToServer();
    toPage.onMessage((message) => {
      const { type, frame } = JSON.parse(message.toString()) as { type: string; frame: number };
      if (type === "ack") acknowledged.push(frame);
      toServer.send(message);
    });
    toServer.onMessage((message) => {
      if (typeof message === "string") toPage.send(message);
      else handle(decode(message), (frame) => toPage.send(encode(frame)));
    });
  });
  return acknowledged;
}
