import { Markup } from './markup.ts';

/** A state sets `--ink` and `--wash`, and whatever shows that state paints with them. */
export const styles = new Markup(`
:root { color-scheme: light dark; --page: #f6f7f9; --panel: #fff; --text: #1c2128; --quiet: #59636e; --line: #d8dde3;
  --green: #17702f; --green-wash: #dff5e4; --red: #bd2130; --red-wash: #fde7e7; --amber: #835500; --amber-wash: #fdf1cd;
  --blue: #0b5cc4; --blue-wash: #dcebfd; --ink: var(--quiet); --wash: var(--page); }
@media (prefers-color-scheme: dark) {
  :root { --page: #101318; --panel: #191d24; --text: #e4e8ee; --quiet: #9ba5b1; --line: #333a45;
    --green: #62d07c; --green-wash: #16301f; --red: #ff8d88; --red-wash: #3d1c1f; --amber: #e9bb55; --amber-wash: #372c12;
    --blue: #7db7ff; --blue-wash: #182e4b; }
}
.done, .proven { --ink: var(--green); --wash: var(--green-wash); }
.blocked, .unproven { --ink: var(--red); --wash: var(--red-wash); }
.review, .waiting, .stopped, .paused, .interrupted, .checked { --ink: var(--amber); --wash: var(--amber-wash); }
.running, .checking { --ink: var(--blue); --wash: var(--blue-wash); }

* { box-sizing: border-box; }
body { max-width: 1200px; margin: 0 auto; padding: 20px 24px 64px; background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 24px; line-height: 1.3; }
h2 { margin: 22px 0 8px; font-size: 16px; }
h3 { display: flex; flex-wrap: wrap; gap: 2px 8px; align-items: baseline; margin: 0; font-size: 14px; }
p { margin: 6px 0; }
a { color: var(--blue); }
ul { margin: 0; padding: 0; list-style: none; }
code, kbd, pre { font: 12.5px/1.5 ui-monospace, Menlo, Consolas, monospace; }
kbd, .found { padding: 2px 7px; border: 1px solid var(--line); border-radius: 5px; background: var(--page); }
kbd { display: inline-block; margin: 2px 0; -webkit-user-select: all; user-select: all; }
pre { max-height: 420px; margin: 6px 0; padding: 8px 10px; overflow: auto; border: 1px solid var(--line);
  border-radius: 6px; background: var(--page); white-space: pre-wrap; tab-size: 4; }
.screenshot { display: block; width: 100%; max-width: 640px; margin: 6px 0; border: 1px solid var(--line); border-radius: 6px; }
blockquote { margin: 0; padding-left: 10px; border-left: 3px solid var(--line); white-space: pre-wrap; font-style: italic; }
summary { cursor: pointer; }
[id] { scroll-margin-top: 56px; }
.quiet { color: var(--quiet); font-weight: 400; }
.prose { max-height: 320px; overflow: auto; white-space: pre-wrap; }
.title { flex: 1 1 160px; }
.sign { display: inline-block; width: 1em; color: var(--ink); font-weight: 700; text-align: center; }
.tag { padding: 1px 9px; border-radius: 10px; background: var(--wash); color: var(--ink); font-size: 12.5px; font-weight: 600; white-space: nowrap; }
.panel { margin-bottom: 10px; padding: 10px 14px; border: 1px solid var(--line); border-radius: 8px; background: var(--panel); }
.scroll { overflow: auto; }
.rows { padding: 0; }
.rows > li, .task > summary { padding: 7px 14px; }
.rows > * + * { border-top: 1px solid var(--line); }

.jump { float: right; margin: 6px 0 0 12px; word-spacing: 10px; }
.tiles { display: flex; flex-wrap: wrap; gap: 3px; margin-top: 10px; }
.tiles > * { flex: 1 0 auto; padding: 2px 3px; border: 1px solid var(--ink); border-radius: 4px; background: var(--wash);
  color: var(--ink); font-size: 12px; font-weight: 600; text-align: center; text-decoration: none; white-space: nowrap; }
.tiles > a { max-width: 120px; }
.tiles > .pending { border-style: dashed; }
@media (min-width: 900px) {
  .first { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 2fr); gap: 20px; align-items: start; }
  #now { position: sticky; top: 0; }
  :not(.first) > #now { position: static; }
}
.now { border-left: 4px solid var(--blue); }
.now ol { margin: 0; padding-left: 22px; }
.now li { margin: 6px 0; }
.now li::marker { font-weight: 700; }
.question { border-left: 4px solid var(--amber); }
.question pre { max-height: 260px; }
.concern { display: grid; grid-template-columns: 140px 90px minmax(0, 1fr); gap: 2px 12px; }

.task > summary { display: flex; flex-wrap: wrap; gap: 2px 8px; align-items: baseline; }
.task > summary::-webkit-details-marker { display: none; }
.task > summary::after { content: "+"; width: 1em; color: var(--quiet); text-align: center; }
.task[open] > summary::after { content: "−"; }
.task > summary:hover { background: var(--page); }
.task > summary > b { min-width: 2.2em; }
.facts { min-width: 320px; font-variant-numeric: tabular-nums; text-align: right; }
dl { display: grid; grid-template-columns: 126px minmax(0, 1fr); gap: 8px 12px; margin: 0; padding: 4px 14px 14px 36px; }
dt { color: var(--quiet); }
dd { margin: 0; }
.file { padding-left: 1.06em; }
.diff { padding: 4px 0; }
.diff > * { display: block; padding: 0 10px; font-style: normal; text-decoration: none; }
.diff ins { background: var(--green-wash); }
.diff del { background: var(--red-wash); }
.diff i { color: var(--quiet); }

.graph { display: block; margin: auto; font-size: 11.5px; }
.graph rect { fill: var(--wash); stroke: var(--ink); }
.graph .pending rect { stroke-dasharray: 4 3; }
.graph .blocked rect { stroke-width: 2; }
.graph text { fill: var(--text); }
.graph .name { fill: var(--ink); font-weight: 700; }
.graph marker { fill: var(--quiet); }
.edge { fill: none; stroke: var(--quiet); stroke-width: 1.2; }
.critical { stroke: var(--text); stroke-width: 2.4; }
.after { stroke-dasharray: 3 4; }

.time { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.time th, .time td { padding: 2px 0 2px 14px; font-weight: 400; text-align: right; white-space: nowrap; }
.time thead th { color: var(--quiet); }
.time tbody th { padding-left: 0; text-align: left; white-space: normal; overflow-wrap: normal; }
.share { width: 35%; }
.share i { display: block; height: 10px; border-radius: 2px; background: var(--blue); }

.timeline { display: grid; grid-template-columns: max-content 1fr; gap: 6px 12px; min-width: 900px; font-size: 12px; line-height: 24px; }
.lane, .axis { position: relative; height: 24px; }
.lane { background: linear-gradient(var(--line), var(--line)) center / 100% 1px no-repeat; }
.axis { border-top: 1px solid var(--line); color: var(--quiet); }
.axis time { position: absolute; padding-left: 4px; border-left: 1px solid var(--line); white-space: nowrap; }
.span { position: absolute; top: 0; height: 24px; min-width: 1px; overflow: hidden; color: var(--text); font-size: 11px;
  line-height: 22px; text-align: center; text-decoration: none; white-space: nowrap; }
.span.working { border: 1px solid var(--blue); border-radius: 3px; background: var(--blue-wash); }
.span.preparing { top: 10px; height: 4px; background: var(--quiet); }
.span.checking { top: 6px; height: 12px; background: var(--green); }
.span.failed { top: 0; height: 24px; min-width: 4px; background: repeating-linear-gradient(135deg, var(--red) 0 2px, var(--red-wash) 2px 4px); }
.legend .span { position: static; display: inline-block; width: 22px; max-height: 18px; margin-left: 14px; vertical-align: middle; }
.legend .span:first-child { margin-left: 0; }

@media (max-width: 700px) {
  body { padding: 14px 12px; }
  dl, .concern { grid-template-columns: minmax(0, 1fr); }
  .facts { min-width: 0; }
}
`);
