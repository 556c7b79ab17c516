// npm run icons: draws assets/icons from assets/icon.svg. They are committed, since packaging cannot convert offline.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { ROOT } from './setup.js';
import { findChromium } from './tools.js';

const FOLDER = join(ROOT, 'assets/icons');
const LINUX_SIZES = [16, 32, 48, 64, 128, 256, 512];
const WINDOWS_SIZES = [16, 24, 32, 48, 64, 256];
const MAC_SIZES = { ic11: 32, ic12: 64, ic07: 128, ic08: 256, ic09: 512, ic10: 1024 };
/** On macOS an icon leaves this share free on each side. */
const MAC_MARGIN = 0.1;

const svg = readFileSync(join(ROOT, 'assets/icon.svg'), 'utf8');
const browser = await chromium.launch({ executablePath: findChromium() ?? undefined });
const page = await browser.newPage();

/** @param {number} size */
async function draw(size, margin = 0) {
  await page.setViewportSize({ width: size, height: size });
  await page.setContent(`<style>body { margin: ${size * margin}px } svg { display: block }</style>${svg}`);
  return page.screenshot({ omitBackground: true });
}

async function windowsIcon() {
  const header = Buffer.alloc(6 + 16 * WINDOWS_SIZES.length);
  header.writeUInt16LE(1, 2);
  header.writeUInt16LE(WINDOWS_SIZES.length, 4);
  /** @type {Buffer[]} */
  const parts = [header];
  for (const [index, size] of WINDOWS_SIZES.entries()) {
    const [image, entry] = [await draw(size), header.subarray(6 + 16 * index)];
    entry.set([size % 256, size % 256, 0, 0, 1, 0, 32, 0]);
    entry.writeUInt32LE(image.length, 8);
    entry.writeUInt32LE(Buffer.concat(parts).length, 12);
    parts.push(image);
  }
  return Buffer.concat(parts);
}

/**
 * @param {string} type
 * @param {Buffer} content
 */
function macChunk(type, content) {
  const header = Buffer.alloc(8, type);
  header.writeUInt32BE(8 + content.length, 4);
  return Buffer.concat([header, content]);
}

mkdirSync(join(FOLDER, 'linux'), { recursive: true });
for (const size of LINUX_SIZES) writeFileSync(join(FOLDER, `linux/${size}x${size}.png`), await draw(size));
writeFileSync(join(FOLDER, 'icon.ico'), await windowsIcon());
const chunks = [];
for (const [type, size] of Object.entries(MAC_SIZES)) chunks.push(macChunk(type, await draw(size, MAC_MARGIN)));
writeFileSync(join(FOLDER, 'icon.icns'), macChunk('icns', Buffer.concat(chunks)));
await browser.close();
