import { signal } from "@preact/signals";
import { HttpError, type Api } from "../net/api";
import type { Library } from "./library";

/** A file, with its path below the folder that the user dropped or chose. */
export interface PathedFile {
  readonly path: string;
  readonly file: File;
}

export interface UploadProgress {
  readonly file: number;
  readonly files: number;
  readonly fraction: number;
}

/** Each batch has a folder of its own, so that loose slices make one series and no name is taken. */
function batchFolder(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return `uploads/${local.toISOString().slice(0, 19).replace("T", " ").replaceAll(":", ".")}`;
}

export class Uploads {
  readonly progress = signal<UploadProgress | null>(null);
  private controller = new AbortController();

  constructor(
    private readonly api: Api,
    private readonly library: Library,
  ) {}

  cancel(): void {
    this.controller.abort();
  }

  /**
   * Uploads the files, and returns the id of the first volume among them. An error's message is meant for the
   * user.
   */
  async send(given: readonly PathedFile[]): Promise<string | undefined> {
    const listing = this.library.listing.value;
    if (!listing?.canUpload)
      throw new Error("This server takes no uploads from you. Its owner can start it with --allow-upload.");
    if (this.progress.value) throw new Error("Another upload is still under way.");
    // The server refuses empty and hidden files. Those that a desktop leaves about are dropped here, since no
    // scan needs them.
    const files = given.filter(
      ({ path, file }) => file.size > 0 && !/(^|\/)\.(?!z(array|attrs|group)$)/.test(path),
    );
    if (files.length === 0) throw new Error("There is nothing to upload in that.");
    const tooLarge = files.find(({ file }) => file.size > (listing.maxUploadBytes ?? Infinity));
    if (tooLarge) throw new Error(`${tooLarge.path} is larger than this server takes.`);

    this.controller = new AbortController();
    let folder: string | undefined;
    try {
      folder = await this.sendAll(files);
    } catch (error) {
      if (!this.controller.signal.aborted) throw error;
    } finally {
      this.progress.value = null;
      await this.library.refresh();
    }
    if (folder === undefined) return undefined;
    const inBatch = ({ id }: { id: string }) => id.startsWith(folder);
    const { volumes = [], meshes = [] } = this.library.listing.value ?? {};
    if (![...volumes, ...meshes].some(inBatch))
      throw new Error("The upload holds nothing that voxcast can read.");
    return volumes.find(inBatch)?.id;
  }

  private async sendAll(files: readonly PathedFile[]): Promise<string> {
    const total = files.reduce((sum, { file }) => sum + file.size, 0);
    let folder = batchFolder();
    let done = 0;
    for (const [index, { path, file }] of files.entries()) {
      const report = (bytes: number) =>
        (this.progress.value = { file: index + 1, files: files.length, fraction: (done + bytes) / total });
      const put = () => this.api.upload(`${folder}/${path}`, file, report, this.controller.signal);
      report(0);
      await put().catch((error: unknown) => {
        // If the server has several folders, an id must start with a folder's name. The first listed id
        // supplies one.
        const served = this.library.listing.value?.volumes
          .find(({ id }) => id.includes("/"))
          ?.id.split("/")[0];
        if (index > 0 || served === undefined || !(error instanceof HttpError && error.status === 400))
          throw error;
        folder = `${served}/${folder}`;
        return put();
      });
      done += file.size;
    }
    return folder;
  }
}
