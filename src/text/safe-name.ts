/** Windows keeps these names for devices. */
const RESERVED = 'con|prn|aux|nul|com\\d|lpt\\d';
const USUAL = new RegExp(String.raw`^(?!(?:${RESERVED})$)\w[\w-]{0,99}$`, 'i');
const UNSAFE = String.raw`[^\p{L}\p{M}\p{N}_.-]|^[.-]|\.(?=\.|$|lock$)|^.(?<=^(?=(?:${RESERVED})(?:\.|$)).)`;

/** An id as one part of a ref or a path, on any system. Different ids give different names. */
export function safeName(id: string): string {
  // The pattern below takes milliseconds to compile, which the hook cannot spare for a usual id.
  if (USUAL.test(id)) return id;
  // As a literal it would be checked, against Unicode's tables, whenever this file loads.
  const unsafe = new RegExp(UNSAFE, 'giu');
  const name = id.replace(unsafe, (character) =>
    [...new TextEncoder().encode(character)].map((byte) => `%${byte.toString(16).padStart(2, '0')}`).join(''),
  );
  // File systems allow 255 bytes, and git adds ".lock".
  return new TextEncoder().encode(name).length <= 200 ? name : `${[...name].slice(0, 40).join('')}%%${hash(id)}`;
}

/** FNV-1a: short and stable, not secure. */
export function hash(text: string): string {
  let value = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(text))
    value = BigInt.asUintN(64, (value ^ BigInt(byte)) * 0x100000001b3n);
  return value.toString(16);
}
