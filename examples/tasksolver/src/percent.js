/** How much of a list is done, as a whole number from 0 to 100. An empty list is all done. */
export function percent(list) {
  return (100 * list.filter((todo) => todo.done).length) / list.length;
}
