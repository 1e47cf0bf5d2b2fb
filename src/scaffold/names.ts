import { Refusal } from '../errors.ts';
import { slug } from '../text/text.ts';

const LONGEST_NAME = 60;
/** The stub and its test import these. */
const IMPORTED = ['React', 'ReactNode'];

/** `date-picker` and `datePicker` are both `DatePicker`. */
export function componentName(given: string): string {
  const words = given.normalize().split(/[-_]+/);
  const name = words.map((word) => word.replace(/^./u, (first) => first.toUpperCase())).join('');
  const isWords = /^\p{L}[\p{L}\p{M}\p{Nd}_-]*$/u.test(given) && /^\p{ID_Start}\p{ID_Continue}*$/u.test(name);
  if (!isWords || Buffer.byteLength(name) > LONGEST_NAME) {
    throw new Refusal(
      `${JSON.stringify(given)} cannot name a component.`,
      `Begin with a letter, and use up to ${LONGEST_NAME} bytes of letters and digits, as in DatePicker or date-picker.`,
    );
  }
  if (IMPORTED.includes(name)) throw new Refusal(`${name} is one of React's own names.`, 'Choose another.');
  return name;
}

/** `MyHTMLPage` is `my-html-page`. */
export function kebab(name: string): string {
  return slug(name.replace(/(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, ' '), LONGEST_NAME);
}

/** What npm allows of a name. */
export function packageName(name: string): string {
  const ascii = kebab(name)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .match(/[a-z\d]+/g);
  return ascii?.join('-') ?? 'app';
}
