// A tool's parameters. The validator is slow to load, so import this file only with import().
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';

type Checked = { value: unknown; faults?: undefined } | { faults: string[] };

export interface Params {
  /** The JSON Schema that the model is shown. */
  schema: object;
  check(input: unknown): Promise<Checked>;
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
  if (!given) return { schema: ANY, check: async (value) => ({ value }) };
  return '~standard' in given ? standardParams(given, given['~standard'] as Standard) : jsonParams(given);
}

async function standardParams(given: object, standard: Standard): Promise<Params> {
  return {
    schema:
      standard.jsonSchema?.input({ target: 'draft-07' }) ?? (await (await import('./sdk.ts')).jsonSchemaOf(given)),
    async check(input) {
      const { value, issues } = await standard.validate(input);
      if (!issues) return { value };
      const faults = issues.map(({ path = [], message }) => {
        const keys = path.map((part) => String(typeof part === 'object' ? part.key : part));
        return `${keys.join('.') || 'arguments'}: ${message}`;
      });
      return { faults };
    },
  };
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
  return {
    schema,
    async check(value) {
      if (validate(value)) return { value };
      const faults = (validate.errors ?? []).map(({ instancePath, message, params }) => {
        const detail = params.additionalProperty ?? params.allowedValues?.join(', ');
        return `${instancePath.slice(1).replaceAll('/', '.') || 'arguments'}: ${message}${detail ? ` (${detail})` : ''}`;
      });
      return { faults };
    },
  };
}
