// A tool's parameters. The validator is slow to load, so import this file only with import().
import { Ajv, type ErrorObject } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';

export interface Params {
  /** The JSON Schema that the model is shown. */
  schema: object;
  check(input: unknown): StandardResult | Promise<StandardResult>;
}

/** The part of Standard Schema that is used here. zod has it from 3.24. */
interface Standard {
  validate(value: unknown): StandardResult | Promise<StandardResult>;
  jsonSchema?: { input(options: { target: string }): object };
}

interface StandardResult {
  value?: unknown;
  issues?: { message: string; path?: (PropertyKey | { key: PropertyKey })[] }[];
}

/** For a tool with no schema. A model that is shown no properties tends to send no arguments. */
const ANY = {
  type: 'object',
  properties: { query: { type: 'string', description: 'What to look for or work on' } },
  additionalProperties: true,
};

export async function paramsOf(given: object | undefined): Promise<Params> {
  if (!given) return { schema: ANY, check: (value) => ({ value }) };
  if (!('~standard' in given)) return jsonParams(given);
  const standard = given['~standard'] as Standard;
  const schema =
    standard.jsonSchema?.input({ target: 'draft-07' }) ?? (await (await import('./sdk.ts')).jsonSchemaOf(given));
  // As with a JSON Schema that is given, the model is not sent `$schema`.
  return { schema: { ...schema, $schema: undefined }, check: (input) => standard.validate(input) };
}

export function describeIssues(issues: NonNullable<StandardResult['issues']>): string {
  const keyOf = (part: PropertyKey | { key: PropertyKey }) => String(typeof part === 'object' ? part.key : part);
  return issues.map(({ path = [], message }) => `${path.map(keyOf).join('.') || 'arguments'}: ${message}`).join('; ');
}

function jsonParams({ $schema, ...rest }: { $schema?: string }): Params {
  const schema = { type: 'object', ...rest };
  const Validator = $schema?.includes('2020-12') || JSON.stringify(rest).includes('"prefixItems"') ? Ajv2020 : Ajv;
  const validate = new Validator({
    strict: false,
    validateSchema: false,
    validateFormats: false,
    allErrors: true,
    useDefaults: true,
    logger: false,
  }).compile(schema);
  const issueOf = ({ instancePath, message, params }: ErrorObject) => {
    const detail = params.additionalProperty ?? params.allowedValues?.join(', ');
    return { path: instancePath.split('/').slice(1), message: `${message}${detail ? ` (${detail})` : ''}` };
  };
  return { schema, check: (value) => (validate(value) ? { value } : { issues: validate.errors?.map(issueOf) }) };
}
