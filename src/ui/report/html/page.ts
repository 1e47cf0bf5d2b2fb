import { some } from '../../../text/text.ts';
import type { Concern } from '../../../views/concerns.ts';
import type { TaskReport } from '../../../views/report.ts';
import { gatesPlace, SHARED_GATES, timeToTell } from '../../../views/time-wording.ts';
import * as words from '../../../views/wording.ts';
import { looks } from '../../terminal/style.ts';
import type { Briefing, NextStep } from '../agenda.ts';
import { graph } from './graph.ts';
import { anchorOf, type Content, diffPart, html, sign } from './markup.ts';
import { styles } from './styles.ts';
import { embedScreenshots, taskPart } from './task.ts';
import { timePart } from './time.ts';
import { timeline } from './timeline.ts';

const MOST_TILES = 60;
const MOST_LINKS = 20;

/** One file, whose policy lets it neither run a script nor fetch anything. */
export async function renderHtml(report: Briefing, goalFolder: string): Promise<string> {
  const screenshots = embedScreenshots(report.tasks, goalFolder);
  const { questions, concerns, branch, detail } = report;
  const tasks = new Map(report.tasks.map((task) => [task.id, task]));
  const { told, waiting } = words.sortTasks(report);
  const heading = `${report.title || report.goal}: ${words.progress(report)}`;
  const section = (id: string, title: string, content: Content) =>
    html`<section id="${id}"><h2>${title}</h2>${content}</section>`;
  const evidenceRows = words
    .evidenceGroups(report.tasks)
    .map(
      ({ evidence, label, ids, meaning }) =>
        html`<li><span class="tag ${evidence}">${label}</span> ${links(ids)}: ${meaning}.</li>`,
    );
  const time = timeToTell(report.times);
  const sharedRows = report.shared_gates.map(
    (group) => html`<li>${links(group.tasks, group.tasks.length)}: ${gatesPlace(group)}</li>`,
  );
  const waitingRows = waiting.map(
    ([{ id, title }, others]) =>
      html`<li id="${anchorOf(id)}">${sign('pending')} <b>${id}</b> ${title} <span class="quiet">${others.length > 0 && html`waits for ${links(others)}`}</span></li>`,
  );

  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>${heading}</title><style>${styles}</style></head><body>
<header><nav class="jump">${told.length > 0 && html`<a href="#tasks">Tasks</a>`} <a href="#graph">Graph</a> ${time && html`<a href="#time">Time</a>`} <a href="#timeline">Timeline</a></nav>
<h1>${heading}</h1>
<p class="quiet"><span class="tag ${report.state}">${words.stateText(report)}</span> ${words.runFacts(report)}${branch && html` · <code>${branch}</code>`}</p>
${tiles(report.tasks)}</header>
<main><div class="${questions.length > 0 ? 'first' : ''}">
${section(
  'now',
  'What to do now',
  html`<div class="panel now">${detail && html`<p class="prose quiet">${detail}</p>`}<ol>${report.next.map(step)}</ol></div>`,
)}
${
  questions.length > 0 &&
  section(
    'questions',
    'Questions',
    questions.map((question) => questionPart(question, tasks)),
  )
}</div>
${evidenceRows.length > 0 && section('evidence', 'What the checks show', html`<ul class="panel rows">${evidenceRows}</ul>`)}
${concerns.length > 0 && section('concerns', 'Needs a careful look', html`<ul class="panel rows">${concerns.map((concern) => concernPart(concern, tasks))}</ul>`)}
${sharedRows.length > 0 && section('shared', 'Commits that shared a run of the gates', html`<p class="quiet">${SHARED_GATES}</p><ul class="panel rows">${sharedRows}</ul>`)}
${told.length > 0 && section('tasks', 'Tasks', html`<div class="panel rows">${told.map((task) => taskPart(task, branch !== null, screenshots))}</div>`)}
${waiting.length > 0 && section('waiting', 'Not started', html`<ul class="panel rows">${waitingRows}</ul>`)}
${section('graph', 'Task graph', await graph(report.tasks))}
${time && section('time', 'Where the time went', timePart(time))}
${section('timeline', 'Timeline', timeline(report))}
</main></body></html>
`.source;
}

function links(ids: readonly string[], most = MOST_LINKS): Content {
  const linked = ids.slice(0, most).map((id, at) => html`${at > 0 && ', '}<a href="#${anchorOf(id)}">${id}</a>`);
  return [linked, ids.length > most && some(ids, 0)];
}

/** A tile for each task; or, for many, one for each state, as wide as its share. */
function tiles(tasks: readonly TaskReport[]): Content {
  const each = tasks.length <= MOST_TILES;
  const states = Object.entries(looks).flatMap(([state, { sign }]) => {
    const amount = tasks.filter((task) => task.state === state).length;
    return amount > 0
      ? [html`<span class="${state}" style="flex-grow:${amount}">${sign} ${amount} ${state}</span>`]
      : [];
  });
  const tile = ({ id, title, state }: TaskReport) =>
    html`<a class="${state}" href="#${anchorOf(id)}" title="${id}: ${title} (${state})">${looks[state].sign}${tasks.length <= 20 && id.length <= 8 && ` ${id}`}</a>`;
  return html`<nav class="tiles" aria-label="Tasks">${each ? tasks.map(tile) : states}</nav>`;
}

function step({ text, command, see }: NextStep): Content {
  const label = text.split('`').map((part, at) => (at % 2 === 1 ? html`<code>${part}</code>` : part));
  return html`<li>${see ? html`<a href="#${see}">${text}</a>` : label}${command && html`<div><kbd>${command}</kbd></div>`}</li>`;
}

function questionPart(question: Briefing['questions'][number], tasks: ReadonlyMap<string, TaskReport>): Content {
  const { id, task, diff, commands } = question;
  const [lead, tests, rest] = words.questionParts(question);
  return html`<article class="panel question"><h3><span class="tag waiting">${id}</span> ${links([task])}
<span class="title">${tasks.get(task)?.title}</span> <span class="quiet">${words.stakeOf(question)}</span></h3>
<p class="prose">${lead}</p>${tests && html`<pre>${tests}</pre>`}${rest && html`<p class="prose">${rest}</p>`}${diff && diffPart(diff, 'named')}
<ul>${commands.map(({ text, command }) => html`<li><kbd>${command}</kbd> <span class="quiet">${text}</span></li>`)}</ul></article>`;
}

function concernPart(concern: Concern, tasks: ReadonlyMap<string, TaskReport>): Content {
  const { kind, text, path } = concern;
  const place = words.placeOf(concern);
  const isCode = kind === 'suppression' || kind === 'flaky';
  const files =
    isCode || !path ? [] : (tasks.get(concern.tasks[0] ?? '')?.changes ?? []).flatMap(({ files }) => files ?? []);
  const diff = files.find((file) => file.path === path)?.diff;
  return html`<li class="concern"><b>${words.concernLabels[kind]}</b><span>${links(concern.tasks)}</span>
<div>${place && html`<code>${place}</code> `}${isCode ? html`<code class="found">${text}</code>` : text}
${diff && html`<details${kind !== 'protected-edit' && ' open'}><summary class="quiet">the edit</summary>${diffPart(diff, 'bare')}</details>`}</div></li>`;
}
