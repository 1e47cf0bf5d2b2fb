import { type ConditionType, failed, locate, passed } from './condition.ts';

const parser = () => import('./modules/find-export.ts');

export const exportsSymbol: ConditionType<'exports_symbol'> = {
  async check({ path, symbol }, { folder }) {
    const file = locate(folder, path);
    if (typeof file !== 'string') return file;
    const { whyNotExported } = await parser();
    try {
      const fault = whyNotExported(folder, file, symbol);
      return fault === undefined ? passed : failed(fault);
    } catch (error) {
      // A file that may not be read, or code that is nested deeper than the stack.
      return failed(`${path} could not be searched: ${(error as Error).message}`);
    }
  },
  // A chain of re-exports may end in a file of any kind, and be redirected by any tsconfig.json or package.json.
  // Reading it again costs no more than finding out would.
  isTouchedBy: () => true,
  // By the time that it is needed, an upgrade may have replaced our files.
  admit: async () => void (await parser()),
};
