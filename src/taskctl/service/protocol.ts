import type { Readable } from 'node:stream';
import { parseObject } from '../../text/json.ts';

/** An operation is executed by a POST to `<this>/<operation id>/execute`. */
export const OPERATIONS_PATH = '/v1/internal/integration-operations';
export const MAX_BODY_BYTES = 64 * 1024;

export const isUuid = (text: string): boolean => /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);

/** The fields of a JSON body. One that is too long, or is no object, has none. */
export async function readFields(body: Readable): Promise<Record<string, unknown>> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body.iterator({ destroyOnReturn: false })) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_BODY_BYTES) return {};
  }
  return parseObject(bytes.toString('utf8')) ?? {};
}
