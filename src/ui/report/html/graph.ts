import { count, oneLine, shorten } from '../../../text/text.ts';
import { graphViewOf, linkedPart } from '../../../views/graph.ts';
import { BOX, type GraphLayout } from '../../../views/graph-layout.ts';
import type { TaskReport } from '../../../views/report.ts';
import { looks } from '../../terminal/style.ts';
import { layOut, readablePart } from '../lay-out.ts';
import { anchorOf, type Content, html } from './markup.ts';

/** The tasks that have an edge. Of a graph too large to read, the part around what is stuck or unfinished. */
export async function graph(tasks: readonly TaskReport[]): Promise<Content> {
  const linked = linkedPart(graphViewOf(tasks));
  if (linked.nodes.length === 0) return html`<p class="quiet">No task depends on another.</p>`;

  const shown = readablePart(linked);
  const notes = [
    shown !== linked &&
      `Only ${shown.nodes.length} of ${linked.nodes.length} linked tasks are drawn, the unfinished first.`,
    linked.nodes.length < tasks.length &&
      `Not drawn: ${count(tasks.length - linked.nodes.length, 'task')} with no link to another.`,
    shown.edges.some(({ kind }) => kind === 'after') && 'A dashed arrow only orders two tasks.',
    shown.edges.some(({ critical }) => critical) && 'Thick arrows mark the critical path.',
  ];
  return html`<div class="panel scroll">${draw(await layOut(shown))}</div><p class="quiet">${notes.filter(Boolean).join(' ')}</p>`;
}

function draw({ width, height, nodes, edges }: GraphLayout): Content {
  const arrows = edges.map(
    ({ kind, critical, path }) =>
      html`<path class="edge${kind === 'after' && ' after'}${critical && ' critical'}" d="${path}" marker-end="url(#arrow)"/>`,
  );
  const boxes = nodes.map(
    ({
      id,
      title,
      state,
      x,
      y,
    }) => html`<a href="#${anchorOf(id)}" class="${state}"><title>${id}: ${title} (${state})</title>
<g transform="translate(${x} ${y})"><svg width="${BOX.width}" height="${BOX.height}">
<rect x="1" y="1" width="${BOX.width - 2}" height="${BOX.height - 2}" rx="6"/>
<text class="name" x="9" y="17">${looks[state].sign} ${shorten(id, 18)}</text>
<text x="9" y="33">${shorten(oneLine(title), 24)}</text></svg></g></a>`,
  );
  return html`<svg class="graph" width="${width}" height="${height}" role="group" aria-label="Which task waits for which">
<marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerUnits="userSpaceOnUse" markerWidth="7" markerHeight="7" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>
${arrows}${boxes}</svg>`;
}
