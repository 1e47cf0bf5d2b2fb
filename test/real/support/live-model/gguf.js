// SmolLM2's safetensors as GGUF, the format that llama.cpp loads. Its own converter would need PyTorch.
import fs from 'node:fs';
import path from 'node:path';

const NAMES = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};
const VALUE = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };
const TENSOR = { float32: 0, bfloat16: 30 };
const TOKEN = { normal: 1, control: 3 };
const ALIGNMENT = 32;

const u32 = (number) => Buffer.from(Uint32Array.of(number).buffer);
const u64 = (number) => Buffer.from(BigUint64Array.of(BigInt(number)).buffer);
const text = (string) => Buffer.concat([u64(Buffer.byteLength(string)), Buffer.from(string)]);
const whole = (number) => [u32(VALUE.uint32), u32(number)];
const real = (number) => [u32(VALUE.float32), Buffer.from(Float32Array.of(number).buffer)];
const string = (value) => [u32(VALUE.string), text(value)];
const list = (type, items) => [u32(VALUE.array), u32(type), u64(items.length), Buffer.concat(items)];

/** `folder` holds config.json, tokenizer.json and model.safetensors. */
export function writeGguf(folder, file) {
  const json = (name) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8'));
  const config = json('config.json');
  const settings = Object.entries(settingsOf(config, json('tokenizer.json')));
  const tensors = tensorsOf(path.join(folder, 'model.safetensors'), config);

  const head = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(settings.length)];
  for (const [key, value] of settings) head.push(text(key), ...value);
  let offset = 0;
  for (const { name, shape, type, data } of tensors) {
    head.push(text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset));
    offset += data.length;
  }
  const header = Buffer.concat(head);
  // Each tensor's size is a multiple of the alignment already.
  fs.writeFileSync(file, Buffer.concat([header], Math.ceil(header.length / ALIGNMENT) * ALIGNMENT));
  for (const { data } of tensors) fs.appendFileSync(file, data);
}

function settingsOf(config, { model, added_tokens }) {
  const tokens = Object.keys(model.vocab).sort((a, b) => model.vocab[a] - model.vocab[b]);
  const special = new Set(added_tokens.map(({ content }) => content));
  const kinds = tokens.map((token) => u32(special.has(token) ? TOKEN.control : TOKEN.normal));
  return {
    'general.architecture': string('llama'),
    'llama.context_length': whole(config.max_position_embeddings),
    'llama.embedding_length': whole(config.hidden_size),
    'llama.feed_forward_length': whole(config.intermediate_size),
    'llama.block_count': whole(config.num_hidden_layers),
    'llama.attention.head_count': whole(config.num_attention_heads),
    'llama.attention.head_count_kv': whole(config.num_key_value_heads),
    'llama.attention.layer_norm_rms_epsilon': real(config.rms_norm_eps),
    'llama.rope.freq_base': real(config.rope_theta),
    'tokenizer.ggml.model': string('gpt2'),
    'tokenizer.ggml.pre': string('smollm'),
    'tokenizer.ggml.tokens': list(VALUE.string, tokens.map(text)),
    'tokenizer.ggml.token_type': list(VALUE.int32, kinds),
    'tokenizer.ggml.merges': list(VALUE.string, model.merges.map(text)),
    'tokenizer.ggml.bos_token_id': whole(config.bos_token_id),
    'tokenizer.ggml.eos_token_id': whole(config.eos_token_id),
  };
}

function tensorsOf(file, config) {
  const handle = fs.openSync(file);
  const read = (from, to) => {
    const bytes = Buffer.alloc(to - from);
    fs.readSync(handle, bytes, { position: from });
    return bytes;
  };
  const start = 8 + Number(read(0, 8).readBigUInt64LE());
  const { __metadata__, ...index } = JSON.parse(read(8, start));
  const tensors = Object.entries(index).map(([key, { shape, data_offsets }]) => {
    const [, layer, part] = /^model\.(?:layers\.(\d+)\.)?(?:\w+\.)?(\w+)\.weight$/.exec(key);
    const name = `${layer ? `blk.${layer}.` : ''}${NAMES[part]}.weight`;
    const data = read(...data_offsets.map((at) => start + at));
    if (shape.length === 1) return { name, shape, type: TENSOR.float32, data: widened(data) };
    const heads = { q_proj: config.num_attention_heads, k_proj: config.num_key_value_heads }[part];
    return { name, shape, type: TENSOR.bfloat16, data: heads ? interleaved(data, shape[0], heads) : data };
  });
  fs.closeSync(handle);
  return tensors;
}

/** A bfloat16 is the upper half of a float32. */
const widened = (data) => Buffer.from(Uint32Array.from(new Uint16Array(data.buffer), (half) => half << 16).buffer);

/** llama.cpp rotates neighbouring rows of a head, where the original rotates its two halves. */
function interleaved(data, rows, heads) {
  const [rowBytes, headRows] = [data.length / rows, rows / heads];
  return Buffer.concat(
    Array.from({ length: rows }, (_, row) => {
      const inHead = row % headRows;
      const from = row - inHead + (inHead >> 1) + (inHead % 2) * (headRows / 2);
      return data.subarray(from * rowBytes, (from + 1) * rowBytes);
    }),
  );
}
