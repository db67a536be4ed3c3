import { batch, computed, signal } from "@preact/signals";
import { parseCamera, type Camera } from "../camera/camera";
import type { Connection } from "../net/connection";
import { fitWithin, type Size } from "../picture/size";
import type { Surface } from "../picture/surface";
import type { FrameHeader } from "../protocol/frame";
import type { JsonObject } from "../protocol/json";
import { applyPatch, patchBetween } from "../protocol/merge-patch";
import type { Reply } from "../protocol/messages";

/** Gives a merge patch, from the view with every default filled in. */
export type Edit = (complete: JsonObject) => JsonObject;

/** What a pane knows of its copy on the server. It lasts as long as the connection. */
interface Remote {
  readonly connection: Connection;
  readonly imageSide: number;
  /** The server's view, or null when that is not known and the next one must be sent whole. */
  view: JsonObject | null;
  /** The view messages that may still bring progress or an error, oldest first. */
  viewIds: number[];
  getId: number | null;
  /** The view whose final frame is on the screen. */
  finalId: number | null;
  /** The newest request that failed. Only a picture of a later view ends the problem. */
  failedId: number;
}

/**
 * One picture and the view behind it.
 *
 * `view` holds only what the user chose, so that the rest follows the volume and the preset. A
 * relative change, such as a drag, starts from the defaults that the server gives for `get`.
 */
export class Pane {
  readonly view = signal<JsonObject>({});
  private readonly defaults = signal<JsonObject | null>(null);
  /** The view with every default filled in, or null until the server has given them. */
  readonly complete = computed(() => this.defaults.value && applyPatch(this.defaults.value, this.view.value));

  readonly hasPicture = signal(false);
  /** True once the picture is the final frame of the newest view. */
  readonly settled = signal(false);
  /** How much of the volume has loaded, from 0 to 1, while the server is loading it. */
  readonly progress = signal<number | null>(null);
  /** Why the server cannot show the view. */
  readonly problem = signal<string | null>(null);

  surface: Surface | null = null;
  private size: Size | null = null;
  private remote: Remote | null = null;
  private waitingEdits: Edit[] = [];
  private sendScheduled = false;

  constructor(readonly name: string) {}

  /** Forgets the picture too: for a view of another volume. */
  open(view: JsonObject): void {
    this.surface?.clear();
    this.hasPicture.value = false;
    this.replace(view);
  }

  replace(view: JsonObject): void {
    this.view.value = view;
    this.waitingEdits = [];
    // The server may not hold a view that it failed on, so sending a difference is not enough.
    if (this.remote && this.problem.value !== null) this.remote.view = null;
    this.problem.value = null;
    this.forgetDefaults();
    this.scheduleSend();
  }

  edit(edit: Edit): void {
    const complete = this.complete.value;
    if (complete) {
      this.view.value = applyPatch(this.view.value, edit(complete));
      this.scheduleSend();
    } else if (this.hasPicture.value && this.problem.value === null) {
      // The defaults are a round trip away. Without a picture, input is blind and better dropped.
      this.waitingEdits.push(edit);
      this.settled.value = false;
    }
  }

  /** `home` is the camera that the server last gave, a measure of the volume's scale. */
  moveCamera(move: (camera: Camera, home: Camera) => Camera): void {
    this.edit((complete) => ({
      camera: move(parseCamera(complete.camera), parseCamera(this.defaults.value?.camera)),
    }));
  }

  resize(size: Size): void {
    this.size = size;
    // The default camera fits the volume to the picture's shape.
    if (this.view.value.camera === undefined) this.forgetDefaults();
    this.scheduleSend();
  }

  attach(connection: Connection, imageSide: number): void {
    this.remote = {
      connection,
      imageSide,
      view: null,
      viewIds: [],
      getId: null,
      finalId: null,
      failedId: 0,
    };
    this.problem.value = null;
    this.scheduleSend();
  }

  detach(): void {
    this.remote = null;
    this.progress.value = null;
    this.settled.value = false;
  }

  /** Returns false if the reply is not to a request that this pane is waiting on. */
  receive(reply: Reply): boolean {
    const remote = this.remote;
    if (!remote || reply.id === null) return false;
    if (reply.id !== remote.getId && !remote.viewIds.includes(reply.id)) return false;

    if (reply.type === "progress") this.progress.value = reply.fraction;
    else if (reply.type === "get") this.takeDefaults(reply.view);
    else this.fail(remote, reply.id, reply.message);
    return true;
  }

  show(header: FrameHeader, bitmap: ImageBitmap): void {
    const remote = this.remote;
    if (!remote) return;
    this.surface?.draw(header, bitmap);
    remote.viewIds = remote.viewIds.filter((id) => id >= header.id);
    remote.finalId = header.final ? header.id : null;
    batch(() => {
      this.hasPicture.value = true;
      this.progress.value = null;
      if (header.id > remote.failedId) this.problem.value = null;
      this.updateSettled(remote);
    });
  }

  private forgetDefaults(): void {
    this.defaults.value = null;
    if (this.remote) this.remote.getId = null;
  }

  private takeDefaults(defaults: JsonObject): void {
    this.defaults.value = defaults;
    // The answer comes once the volume has loaded, which no progress message says.
    if (this.progress.value !== null) this.progress.value = 1;
    for (const edit of this.waitingEdits.splice(0)) this.edit(edit);
  }

  private fail(remote: Remote, id: number, message: string): void {
    // Later patches were made for a view that the server may have refused.
    const overtaken = id < (remote.viewIds.at(-1) ?? 0);
    remote.view = null;
    remote.getId = null;
    remote.failedId = id;
    this.waitingEdits = [];
    this.progress.value = null;
    this.problem.value = message;
    if (overtaken) this.scheduleSend();
  }

  /** Any number of changes within one animation frame go out as one message. */
  private scheduleSend(): void {
    this.settled.value = false;
    if (this.sendScheduled) return;
    this.sendScheduled = true;
    requestAnimationFrame(() => {
      this.sendScheduled = false;
      if (this.remote && this.size) this.send(this.remote, this.size);
    });
  }

  private send(remote: Remote, size: Size): void {
    const wanted = { ...this.view.value, size: fitWithin(size, remote.imageSide) };
    const view = remote.view ? patchBetween(remote.view, wanted) : wanted;
    // A whole view makes errors about earlier ones moot. Answering those too would never end.
    if (!remote.view) remote.viewIds = [];
    if (Object.keys(view).length > 0) {
      remote.viewIds.push(
        remote.connection.request({ type: "view", pane: this.name, view, replace: !remote.view }),
      );
      remote.view = wanted;
    }
    if (!this.defaults.value) remote.getId ??= remote.connection.request({ type: "get", pane: this.name });
    this.updateSettled(remote);
  }

  private updateSettled(remote: Remote): void {
    const pending = this.sendScheduled || this.waitingEdits.length > 0;
    this.settled.value = !pending && remote.finalId === remote.viewIds.at(-1);
  }
}
