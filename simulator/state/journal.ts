import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

export type Change = [collection: string, record: { id: string }];

/**
 * An append-only file with one line for each commit, so saving costs the same however much is
 * stored. A commit counts once its newline is written, which makes it atomic under kill -9.
 */
export class Journal {
  constructor(private readonly path: string) {}

  read(): Change[] {
    if (!existsSync(this.path)) return [];
    const completeLines = readFileSync(this.path, "utf8").split("\n").slice(0, -1);
    try {
      return completeLines.flatMap((line): Change[] => [...JSON.parse(line)]);
    } catch (cause) {
      throw new Error(`${this.path} is not a simulator state file. Delete it to start afresh.`, {
        cause,
      });
    }
  }

  append(changes: Change[]): void {
    appendFileSync(this.path, toLine(changes));
  }

  replaceWith(changes: Change[]): void {
    const draft = `${this.path}.tmp`;
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync(draft, changes.map((change) => toLine([change])).join(""), { mode: 0o600 });
    renameSync(draft, this.path);
  }
}

function toLine(changes: Change[]): string {
  return `${JSON.stringify(changes)}\n`;
}
