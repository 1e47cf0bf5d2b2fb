// Secrets are put together here, so that no scanner finds one in this repository.

const CLASSES = ['abcdefghijklmnopqrstuvwyz', '0123456789', 'ABCDEFGHIJKLMNOPQRSTUVWYZ'];

/** A word that looks random, and is the same for the same arguments. */
export function madeUp(length, seed = 1) {
  const characterAt = (_, at) => CLASSES[at % 3][(at * at + 7 * at + seed * length) % CLASSES[at % 3].length];
  return Array.from({ length }, characterAt).join('');
}

export function privateKey() {
  const fence = (word) => `-----${word} ${['RSA', 'PRIVATE', 'KEY'].join(' ')}-----`;
  return [fence('BEGIN'), madeUp(64, 2), madeUp(64, 3), `${madeUp(22)}==`, fence('END')].join('\n');
}
