import { join } from 'node:path';
import { screenshotOf } from '../../../journal/evidence.ts';
import { count } from '../../../text/text.ts';
import type { Change, ChangedFile, CheckReport, TaskReport } from '../../../views/report.ts';
import * as words from '../../../views/wording.ts';
import { anchorOf, type Content, diffPart, html, Markup, sign } from './markup.ts';

const MOST_FILES = 50;

export function taskPart(
  task: TaskReport,
  hasCommits: boolean,
  screenshots: ReadonlyMap<CheckReport, Content>,
): Content {
  const { id, state, evidence, checks, turns, failures, account, changes, answers } = task;
  const tag = state === 'review' ? state : (evidence ?? state);
  const row = (label: string, content: Content) => html`<dt>${label}</dt><dd>${content}</dd>`;
  const rows = [
    task.reason && row('Why', task.reason),
    failures.map((check) =>
      row(
        'Last failure',
        html`<code>${check.name}</code>${check.output && html`<pre>${check.output}</pre>`}${screenshots.get(check)}`,
      ),
    ),
    evidence &&
      row(
        'Evidence',
        html`<b>${words.evidenceLabels[evidence]}</b>: ${words.evidenceMeanings[evidence]}<ul>${checks.map(
          (check) =>
            html`<li>${sign(check.ok ? 'done' : 'blocked')} <code>${check.name}</code> <span class="quiet">${words.checkNotes(check)}</span>${screenshots.get(check)}</li>`,
        )}</ul>`,
      ),
    changes.map((change) => row(words.changeLabels[change.kind], changePart(change, task, hasCommits))),
    turns.length > 0 &&
      row(
        'Attempts',
        html`<ul>${turns.map(
          (turn, at) =>
            html`<li>${words.turnName(turns, at)}: ${words.turnEnd(turn)} <span class="quiet">· ${words.turnFacts(turn)}</span></li>`,
        )}</ul>`,
      ),
    answers.map(({ id, text, answer }) => row(id, html`${text}<br><b>Answer:</b> ${answer}`)),
    account &&
      row(
        "Worker's account",
        html`<blockquote>${account}</blockquote><span class="quiet">A claim, not evidence.</span>`,
      ),
  ];
  // The id is inside, since a browser opens the details around a link's target.
  return html`<details class="task"${state === 'blocked' && ' open'}><summary>${sign(state)} <b>${id}</b>
<span class="title">${task.title}</span> <span class="tag ${tag}">${tag === evidence ? words.evidenceLabels[evidence] : tag}</span>
<span class="quiet facts">${words.facts(task.commit?.slice(0, 8), words.taskFacts(task))}</span></summary>
<dl id="${anchorOf(id)}">${rows}</dl></details>`;
}

function changePart({ kind, to, files }: Change, { work_branch }: TaskReport, hasCommits: boolean): Content {
  if (!files) return 'git no longer has it';
  const place = kind === 'unlanded' ? work_branch : hasCommits && to.slice(0, 8);
  const isCut = files.length > MOST_FILES || files.some(({ diff, added, removed }) => !diff && (added || removed));
  return html`${kind !== 'landed' && place && html`<div>on <code>${place}</code></div>`}${files.length === 0 && 'nothing'}
${files.slice(0, MOST_FILES).map(filePart)}${files.length > MOST_FILES && html`<div>and ${count(files.length - MOST_FILES, 'more file')}</div>`}
${isCut && html`<div class="quiet">Not all of the diff is here.${place && html` <code>git show ${place}</code> has it.`}</div>`}`;
}

function filePart(file: ChangedFile): Content {
  const label = html`<code>${words.fileName(file)}</code> <span class="quiet">${words.fileSize(file)}</span>`;
  return file.diff
    ? html`<details><summary>${label}</summary>${diffPart(file.diff, 'bare')}</details>`
    : html`<div class="file">${label}</div>`;
}

/** For all of them, so that the report can still be mailed. */
const MOST_BYTES = 8 << 20;

/** The report is one file, so its images go inside it. Those of failures get the room first. */
export function embedScreenshots(tasks: readonly TaskReport[], goalFolder: string): Map<CheckReport, Content> {
  const parts = new Map<CheckReport, Content>();
  let room = MOST_BYTES;
  for (const check of [...tasks.flatMap(({ failures }) => failures), ...tasks.flatMap(({ checks }) => checks)]) {
    const image = screenshotOf(goalFolder, check);
    if (!image) continue;
    if (image.length > room) {
      const file = join(goalFolder, check.screenshot ?? '');
      parts.set(check, html`<div class="quiet">The screenshot is in <code>${file}</code>.</div>`);
      continue;
    }
    room -= image.length;
    const data = new Markup(image.toString('base64'));
    parts.set(
      check,
      html`<img class="screenshot" alt="Screenshot for ${check.name}" src="data:image/png;base64,${data}">`,
    );
  }
  return parts;
}
