// An entry of its own, which keeps the YAML parser and the schema out of the hook's bundle.
export { loadChatSettings } from '../../../goals/defaults.ts';
