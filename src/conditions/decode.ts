import { decodeLoosely } from '../parsing/read-text.ts';

export const decode = (bytes: Buffer): string => decodeLoosely(bytes).replaceAll('\r\n', '\n');
