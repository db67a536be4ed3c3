import { signal } from "@preact/signals";
import { about, type Api } from "../net/api";
import { saveToken } from "../net/token";
import { reasonOf } from "../protocol/check";
import {
  accessSchema,
  factsSchema,
  listingSchema,
  looksSchema,
  type Access,
  type Facts,
  type Listing,
  type Looks,
} from "../protocol/replies";

/** What the server has to offer. */
export class Library {
  readonly listing = signal<Listing | null>(null);
  readonly looks = signal<Looks>({ presets: [], colorMaps: [] });
  readonly access = signal<Access | null>(null);
  /** Maps a volume's id to its facts, or to the reason why the server gave none. */
  private readonly descriptions = signal<ReadonlyMap<string, Facts | string>>(new Map());
  private readonly asking = new Set<string>();
  /** The volumes that changed while their facts were on the way. */
  private readonly outdated = new Set<string>();

  constructor(private readonly api: Api) {}

  async signIn(): Promise<void> {
    const { token } = this.api;
    const [looks, access] = await Promise.all([
      this.api.get("api/presets", looksSchema),
      this.api.get("api/access", accessSchema),
    ]);
    this.looks.value = looks;
    // The page may have changed to the owner's token by the time a link is made, so this keeps the token that
    // was found to be view-only.
    this.access.value = access.role === "viewer" ? { ...access, viewToken: token } : access;
    if (token !== this.api.token) return;
    const lasting = access.temporary ? await this.api.makeTokenLast() : token;
    if (lasting !== null) saveToken(lasting, access.role === "owner");
  }

  async refresh(): Promise<void> {
    this.listing.value = await this.api.get("api/volumes", listingSchema);
  }

  nameOf(id: string): string {
    const { volumes = [], meshes = [] } = this.listing.value ?? {};
    return (
      [...volumes, ...meshes].find((entry) => entry.id === id)?.name ?? id.slice(id.lastIndexOf("/") + 1)
    );
  }

  factsOf(id: string): Facts | undefined {
    const description = this.descriptions.value.get(id);
    return typeof description === "object" ? description : undefined;
  }

  faultOf(id: string): string | undefined {
    const description = this.descriptions.value.get(id);
    return typeof description === "string" ? description : undefined;
  }

  /** Fetches a volume's facts anew each time, since the file may have changed. */
  async describe(id: string): Promise<void> {
    if (this.asking.has(id)) return;
    this.asking.add(id);
    const description = await this.api.get(about("api/volume", id), factsSchema).catch(reasonOf);
    this.asking.delete(id);
    this.descriptions.value = new Map(this.descriptions.value).set(id, description);
    if (this.outdated.delete(id)) await this.describe(id);
  }

  /** Fetches the facts of a volume that has changed. One that keeps changing has one request under way. */
  async describeAgain(id: string): Promise<void> {
    if (this.asking.has(id)) this.outdated.add(id);
    await this.describe(id);
  }
}
