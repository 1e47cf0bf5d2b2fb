// A real, small language model, served by llama.cpp on loopback. Both are pinned, and kept under .real/.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { findProgram, packageRoot } from '../../../support/plain-sandbox.js';
import { writeGguf } from './gguf.js';

const LLAMA = '9222';

/** The sizes of SmolLM2-Instruct, each with the SHA-256 of its weights. */
const MODELS = {
  '135M': '5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c',
  '360M': 'e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e',
  '1.7B': 'f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8',
};

/** The program or the model cannot be had here. */
export class Unavailable extends Error {}

function installLlama() {
  const folder = path.join(packageRoot, '.real', `llama.cpp-${LLAMA}`);
  if (!fs.existsSync(path.join(folder, 'bin/llama-server'))) {
    if (!findProgram('micromamba')) throw new Unavailable('llama.cpp is installed with micromamba, which is missing.');
    try {
      execFileSync('micromamba', ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', `llama.cpp=${LLAMA}=cpu*`]);
    } catch (error) {
      throw new Unavailable(`llama.cpp ${LLAMA} could not be installed: ${error.message}`);
    }
  }
  return path.join(folder, 'bin');
}

async function download(url, file) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(300_000) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    await pipeline(response.body, fs.createWriteStream(file));
  } catch (error) {
    throw new Unavailable(`${url} could not be downloaded: ${error.message}`);
  }
}

async function installModel(size, bin) {
  const name = `SmolLM2-${size}-Instruct`;
  const file = path.join(packageRoot, '.real', `${name}-Q8_0.gguf`);
  if (fs.existsSync(file)) return file;
  const folder = fs.mkdtempSync(`${file}-`);
  const inside = (part) => path.join(folder, part);
  try {
    for (const part of ['config.json', 'tokenizer.json', 'model.safetensors'])
      await download(`https://huggingface.co/HuggingFaceTB/${name}/resolve/main/${part}`, inside(part));
    const hash = createHash('sha256');
    await pipeline(fs.createReadStream(inside('model.safetensors')), hash);
    assert.equal(hash.digest('hex'), MODELS[size], `The weights of ${name} are not the pinned ones.`);
    writeGguf(folder, inside('whole.gguf'));
    const args = [inside('whole.gguf'), inside('small.gguf'), 'Q8_0', '1'];
    execFileSync(path.join(bin, 'llama-quantize'), args, { env: {}, stdio: 'pipe' });
    fs.renameSync(inside('small.gguf'), file);
    return file;
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** Gives the variables that lead to the model, and `stop`. `window` and `longestReply` are in tokens. */
export async function serveModel(size, { window, longestReply }) {
  const bin = installLlama();
  const model = await installModel(size, bin);
  const template = path.join(import.meta.dirname, 'tools.jinja');
  const args = [
    ...['--model', model, '--chat-template-file', template, '--ctx-size', window, '--predict', longestReply],
    ...['--host', '127.0.0.1', '--port', 0, '--offline', '--threads', 1, '--parallel', 1, '--seed', 1, '--temp', 0.2],
    // This build has no instructions for 16-bit floats, so the defaults are slower.
    ...['--flash-attn', 'off', '--cache-type-k', 'f32', '--cache-type-v', 'f32'],
  ];
  const server = spawn(path.join(bin, 'llama-server'), args, {
    env: {},
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const closed = once(server, 'close');
  let log = '';
  const address = await new Promise((resolve, reject) => {
    server.stderr.setEncoding('utf8').on('data', (text) => {
      log = (log + text).slice(-4000);
      const [, found] = /server is listening on (http:\S+)\n/.exec(log) ?? [];
      if (found) resolve(found);
    });
    closed.then(() => reject(new Error(`llama-server ended:\n${log}`)), reject);
  });
  const stop = () => {
    server.kill('SIGKILL');
    return closed;
  };
  return { env: { OPENAI_BASE_URL: `${address}/v1`, OPENAI_MODEL: 'smollm2' }, stop };
}
