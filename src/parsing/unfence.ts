const opening = /^(`{3,}|~{3,})[ \t]*(\w*)[ \t]*$/m;
/** A chat puts a sentence or two around what it hands over. */
const maxAround = 600;

/** Text that was pasted with a fence around it, with blanks for the fence and all outside it. Offsets and lines hold. */
export function unfenced(text: string): string {
  const open = opening.exec(text.slice(0, maxAround + 100));
  const [line = '', fence = '', language = ''] = open ?? [];
  if (!open || !/^(markdown|md|json[cl]?|ya?ml|text|txt|)$/i.test(language)) return text;
  const start = open.index + line.length;
  const tail = Math.max(start, text.length - maxAround - 100);
  // The last one closes it: what is pasted often has fences of its own, of the same length.
  const close = [...text.slice(tail).matchAll(new RegExp(`[\r\n]${fence}+[ \t]*$`, 'gm'))].at(-1);
  if (!close) return text;
  const end = tail + close.index;
  const around = `${text.slice(0, open.index)}\n${text.slice(end + close[0].length)}`.trim();
  const isExample =
    language === '' || around.length > end - start || /^\s*(#|[-*+] |\d+\. |---|```|\w+:\s)/m.test(around);
  if (around !== '' && isExample) return text;
  const blank = (part: string) => part.replace(/[^\r\n]/g, ' ');
  return blank(text.slice(0, start)) + text.slice(start, end) + blank(text.slice(end));
}
