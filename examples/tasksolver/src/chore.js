export function isChore(text) {
  return text.startsWith('Wash');
}
