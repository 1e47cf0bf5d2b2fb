import { isSystemError, Refusal } from '../../errors.ts';

/** A problem stops something that was set up from working. A warning limits it, or waits for a person. */
export interface Finding {
  level: 'fine' | 'note' | 'warning' | 'problem';
  text: string;
  mend?: string;
}

export const fine = (text: string): Finding => ({ level: 'fine', text });
export const note = (text: string, mend?: string): Finding => ({ level: 'note', text, mend });
export const warning = (text: string, mend?: string): Finding => ({ level: 'warning', text, mend });
export const problem = (text: string, mend?: string): Finding => ({ level: 'problem', text, mend });

/** What would stop a command is a finding here, and the other checks go on. */
export async function orProblem(look: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await look();
  } catch (error) {
    if (error instanceof Refusal) return [problem(error.message, error.hint)];
    if (isSystemError(error)) return [problem(error.message, 'Check the path and its permissions.')];
    throw error;
  }
}
