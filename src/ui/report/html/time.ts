import type { TimeSpent } from '../../../views/time-spent.ts';
import { timeHeadline, timeNotes, timeRows } from '../../../views/time-wording.ts';
import { type Content, html } from './markup.ts';

export function timePart(time: TimeSpent): Content {
  const rows = timeRows(time).map(
    ({ label, percent, wall, total }) =>
      html`<tr><th scope="row">${label}</th><td class="share"><i style="width:${percent}%"></i></td><td>${percent}%</td><td>${wall}</td><td>${total}</td></tr>`,
  );
  return html`<div class="panel scroll"><p>${timeHeadline(time)}</p>
<table class="time"><thead><tr><td></td><th scope="col" colspan="3">Of the run</th><th scope="col">In all</th></tr></thead><tbody>${rows}</tbody></table>
${timeNotes(time).map((note) => html`<p class="quiet">${note}</p>`)}</div>`;
}
