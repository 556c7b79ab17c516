// Compiling takes a third of a short command. Node's own cache is not in Node 20, and v8-compile-cache leaves out the
// functions that are compiled when first called, which are most of the gain.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { Script } from 'node:vm';

interface Cache {
  /** Those whose functions it holds. */
  commands: Set<string>;
  /** By path. V8 itself checks only the length of the source. */
  modules: Map<string, { hash: string; code: Buffer }>;
}

function read(file: string): Cache {
  try {
    return deserialize(readFileSync(file)) as Cache;
  } catch {
    return { commands: new Set(), modules: new Map() };
  }
}

function write(file: string, cache: Cache): void {
  const part = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(part, serialize(cache), { mode: 0o600, flush: true });
    renameSync(part, file);
  } catch {
    // The next command is merely slower.
    if (existsSync(part)) rmSync(part);
  }
}

/** Keeps the compiled code of the app and of ssh2, if `home` exists by the end. */
export function cacheCompiledCode(home: string, command: string): void {
  const file = join(home, 'cache', 'code');
  const cache = read(file);
  const loaded: { path: string; hash: string; script: Script }[] = [];
  let isComplete = cache.commands.has(command);

  const { _compile: compileAsUsual } = Module.prototype as unknown as { _compile: typeof _compile };
  function _compile(this: Module, source: string, path: string, ...more: unknown[]): unknown {
    const isKept = dirname(path) === __dirname || /[\\/]ssh2[\\/]/.test(path);
    if (!isKept) return compileAsUsual.call(this, source, path, ...more);
    const hash = createHash('sha1').update(source).digest('hex');
    const known = cache.modules.get(path);
    const script = new Script(Module.wrap(source), {
      filename: path,
      cachedData: known?.hash === hash ? known.code : undefined,
    });
    if (script.cachedDataRejected !== false) isComplete = false;
    if (known && script.cachedDataRejected !== false) cache.commands.clear();
    loaded.push({ path, hash, script });
    const run = script.runInThisContext() as (...parameters: unknown[]) => unknown;
    return run.call(this.exports, this.exports, createRequire(path), this, path, dirname(path));
  }
  Object.assign(Module.prototype, { _compile });

  process.on('exit', () => {
    if (isComplete || !existsSync(home)) return;
    for (const path of cache.modules.keys()) if (!existsSync(path)) cache.modules.delete(path);
    for (const { path, hash, script } of loaded) cache.modules.set(path, { hash, code: script.createCachedData() });
    cache.commands.add(command);
    write(file, cache);
  });
}
