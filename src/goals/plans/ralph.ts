import { quote } from '../../parsing/faults.ts';
import { slug } from '../../text/text.ts';
import { field, JsonPlan, labelled, type Node, numbering } from './json-plan.ts';
import { checkSize, type PlanItem, type PlanReader } from './plan.ts';

const listKeys = ['userStories', 'user_stories', 'stories'];
export const dependencyKeys = ['dependsOn', 'depends_on', 'dependencies'];
const namedPriorities = ['critical', 'high', 'medium', 'low'];

/** A `prd.json`: a flat list of user stories, each with `passes`. */
export const ralph: PlanReader = {
  format: 'ralph',
  reusesFile: true,

  recognises: (source) => listKeyOf(JsonPlan.of(source)?.root) !== undefined,

  read(source) {
    const json = JsonPlan.valid(source);
    const top = (key: string) => json.scalar(field(json.root, key));
    const notes: string[] = [];
    const stories = storiesOf(json, notes);
    const about = top('description');
    checkSize(source, { tasks: stories.length, characters: stories.length * (about?.length ?? 0) });

    const items = stories.map(({ id, title, node }, at): PlanItem => {
      const text = (key: string) => json.prose(field(node, key));
      const dependencies = dependencyKeys.find((key) => field(node, key));
      const previous = stories[at - 1];
      return {
        id,
        title,
        details: labelled(
          ['', text('description')],
          ['Acceptance criteria', text('acceptanceCriteria') ?? text('acceptance_criteria')],
          ['Notes', text('notes')],
          ['The feature as a whole', about],
        ),
        headings: [],
        line: json.lineOf(node),
        status: passes(json, node) ? 'done' : 'open',
        dependsOn: dependencies ? json.ids(node, dependencies) : [],
        after: dependencies || !previous ? [] : [previous.id],
      };
    });
    const tick = (ids: ReadonlySet<string>) =>
      stories.flatMap(({ id, node }) => (ids.has(id) && !passes(json, node) ? json.set(node, 'passes', 'true') : []));
    return { title: top('project') ?? top('name'), variant: top('branchName'), notes, items, tick };
  },
};

/** Other tools' PRDs have stories too. Without `passes` there is no telling which of those are finished. */
function listKeyOf(root: Node | undefined): string | undefined {
  return listKeys.find((key) => {
    const list = field(root, key);
    if (list?.type !== 'array') return false;
    return list.children?.length ? list.children.some((story) => field(story, 'passes')) : key === 'userStories';
  });
}

/** By priority, and then as they are listed. */
function storiesOf(json: JsonPlan, notes: string[]): { id: string; title: string; node: Node }[] {
  const distinct = numbering(notes);
  return json
    .objects(json.root, listKeyOf(json.root) ?? 'userStories')
    .map((node) => {
      const text = (key: string) => json.scalar(field(node, key));
      const title =
        text('title') ??
        text('name') ??
        text('description')?.split('\n', 1)[0] ??
        json.refuse(node, 'this story has no "title"');
      return { id: distinct(text('id') ?? (slug(title) || 'story')), title, node, rank: rankOf(text('priority')) };
    })
    .sort((a, b) => a.rank - b.rank);
}

function rankOf(priority = ''): number {
  const number = Number.parseFloat(priority.replace(/^p/i, ''));
  if (Number.isFinite(number)) return number;
  const named = namedPriorities.indexOf(priority.toLowerCase());
  return named >= 0 ? named : Number.MAX_SAFE_INTEGER;
}

export function passes(json: JsonPlan, story: Node): boolean {
  const value = field(story, 'passes');
  const text = json.prose(value) ?? 'false';
  if (/^(true|yes|1)$/i.test(text)) return true;
  if (/^(false|no|0)$/i.test(text)) return false;
  return json.refuse(value ?? story, `"passes" must be true or false, not ${quote(text)}`);
}
