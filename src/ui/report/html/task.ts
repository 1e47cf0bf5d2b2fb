import { count } from '../../../text/text.ts';
import { diffLines } from '../../../views/diff-lines.ts';
import type { Change, ChangedFile, CheckReport, TaskReport } from '../../../views/report.ts';
import * as words from '../../../views/wording.ts';
import { looks } from '../../terminal/style.ts';
import { anchorOf, type Content, html } from './markup.ts';

const MOST_FILES = 50;

export function taskPart(
  task: TaskReport,
  hasCommits: boolean,
  screenshots: ReadonlyMap<CheckReport, Content>,
): Content {
  const { id, state, evidence, checks, turns, failures, account, changes, answers } = task;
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
        html`<b>${evidence}</b>: ${words.evidenceMeanings[evidence]}<ul>${checks.map(
          (check) =>
            html`<li>${sign(check.ok ? 'done' : 'blocked')} <code>${check.name}</code> <span class="quiet">${words.checkNotes(check)}</span>${screenshots.get(check)}</li>`,
        )}</ul>`,
      ),
    changes.map((change) => row(words.changeLabels[change.kind], changePart(change, task, hasCommits))),
    turns.length > 0 &&
      row(
        'Attempts',
        html`<ul>${turns.map(
          (turn) =>
            html`<li>${words.turnName(turn)}: ${words.turnEnd(turn)} <span class="quiet">· ${words.turnFacts(turn)}</span></li>`,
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
<span class="title">${task.title}</span> <span class="tag ${evidence ?? state}">${evidence ?? state}</span>
<span class="quiet facts">${words.facts(task.commit?.slice(0, 8), words.taskFacts(task))}</span></summary>
<dl id="${anchorOf(id)}">${rows}</dl></details>`;
}

export function sign(state: TaskReport['state']): Content {
  return html`<span class="sign ${state}">${looks[state].sign}</span>`;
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

/** `bare` leaves out the lines that name the file. */
export function diffPart(diff: string, how: 'bare' | 'named'): Content {
  const lines = diffLines(diff).map(({ kind, text }): Content => {
    if (kind === 'file') return how === 'named' && html`<b>${text}</b>`;
    if (kind === 'note') return html`<i>${text}</i>`;
    if (kind === 'added') return html`<ins>${text}</ins>`;
    return kind === 'removed' ? html`<del>${text}</del>` : html`<span>${text || ' '}</span>`;
  });
  return html`<pre class="diff">${lines}</pre>`;
}
