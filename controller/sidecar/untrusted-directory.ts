import { constants, type FSWatcher, watch, type WatchListener } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, readdir, readlink, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, posix, sep } from 'node:path';
import { ignoreEnoent } from '../util/failure.ts';

const MAX_FILE_COUNT = 200_000;

/** A directory in which mods can create symlinks to the sidecar's files. Its methods never follow a symlink. */
export class UntrustedDirectory {
  readonly root: string;

  private constructor(root: string) {
    this.root = root;
  }

  /** No component of `path` may be writable by a mod, because symlinks in `path` are resolved. */
  static async create(path: string): Promise<UntrustedDirectory> {
    await mkdir(path, { recursive: true });
    return new UntrustedDirectory(await realpath(path));
  }

  /** Creates the subdirectory `path`, replacing any symlink among its components. Safe only while no mod runs. */
  async ensureSubdirectory(path: string): Promise<UntrustedDirectory> {
    if (isAbsolute(path)) return UntrustedDirectory.create(path);
    let current = this.root;
    for (const name of path.split('/')) {
      current = join(current, name);
      if ((await lstat(current).catch(ignoreEnoent))?.isDirectory()) continue;
      await rm(current, { force: true });
      await mkdir(current);
    }
    return new UntrustedDirectory(current);
  }

  /** Safe only while no mod runs. */
  async write(path: string, content: string | AsyncIterable<Uint8Array>): Promise<void> {
    await this.remove(path);
    await writeFile(join(this.root, path), content, { flag: 'wx', mode: 0o640 });
  }

  /** Safe only while no mod runs. */
  async remove(path: string): Promise<void> {
    await this.ensureSubdirectory(dirname(path));
    await rm(join(this.root, path), { recursive: true, force: true });
  }

  /** Opens a regular file under `root`. Checks the path of the open descriptor, which prevents a symlink race. */
  async open(path: string): Promise<FileHandle | undefined> {
    const requestedPath = join(this.root, path);
    const file = await open(requestedPath, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
      () => undefined,
    );
    if (!file) return undefined;
    const actualPath = await (process.platform === 'linux'
      ? readlink(`/proc/self/fd/${file.fd}`)
      : realpath(requestedPath));
    if (actualPath.startsWith(this.root + sep) && (await file.stat()).isFile()) return file;
    await file.close();
    return undefined;
  }

  /** Watches the entries of the directory `path`, if it exists. On Linux, the name `.` denotes the directory itself. */
  async watch(path: string, listener: WatchListener<string>): Promise<FSWatcher | undefined> {
    const requestedPath = join(this.root, path);
    await using directory = await open(requestedPath, constants.O_DIRECTORY | constants.O_NOFOLLOW).catch(
      () => undefined,
    );
    if (!directory) return undefined;
    // The descriptor's path keeps naming the opened directory, even if a symlink replaces `path`.
    const watchedPath = process.platform === 'linux' ? `/proc/self/fd/${directory.fd}/.` : requestedPath;
    if ((await realpath(watchedPath).catch(() => undefined)) !== requestedPath) return undefined;
    return watch(watchedPath, { persistent: false }, listener);
  }

  async has(path: string): Promise<boolean> {
    await using file = await this.open(path);
    return file !== undefined;
  }

  /** Lists the regular files under `path`, sorted and relative to `root`. */
  async list(path = '.'): Promise<string[]> {
    return (await this.listEntries(path)).files;
  }

  /** Like `list`, and also returns `path` and the directories under it. */
  async listEntries(path = '.'): Promise<{ files: string[]; directories: string[] }> {
    const files: string[] = [];
    const directories = [posix.normalize(path)];
    for (const directory of directories) {
      const absolutePath = join(this.root, directory, '.');
      const isReal =
        (await realpath(absolutePath).catch(() => undefined)) === absolutePath &&
        `${absolutePath}${sep}`.startsWith(this.root + sep);
      const entries = isReal ? await readdir(absolutePath, { withFileTypes: true }).catch(() => []) : [];
      for (const entry of entries) {
        if (entry.isDirectory()) directories.push(posix.join(directory, entry.name));
        if (entry.isFile()) files.push(posix.join(directory, entry.name));
      }
      if (files.length + directories.length > MAX_FILE_COUNT)
        throw new Error(`Cannot list directory "${path}": it contains more than ${MAX_FILE_COUNT} entries`);
    }
    return { files: files.toSorted(), directories };
  }
}
