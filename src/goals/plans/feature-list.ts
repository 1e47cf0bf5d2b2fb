import { field, JsonPlan, keysOf, labelled, type Node } from './json-plan.ts';
import { titleOf, withIds } from './markdown/names.ts';
import { planOfList } from './markdown/order.ts';
import { asideOf } from './markdown/words.ts';
import { checkSize, type PlanReader } from './plan.ts';
import { dependencyKeys, passes } from './ralph.ts';

const finished = /^(done|completed?|passing|passed|pass|verified|implemented)$/i;
const known = ['id', 'title', 'name', 'description', 'passes', 'status', 'priority', ...dependencyKeys];

const listOf = (root: Node | undefined) => (root?.type === 'array' ? root : field(root, 'features'));

/** A `feature_list.json`: entries in the order of their priority, each with `passes`, or in some projects a `status`. */
export const featureList: PlanReader = {
  format: 'feature-list',

  recognises(source) {
    const isNamed = /feature[_-]?list\.json$/i.test(source.path);
    const entries = listOf(JsonPlan.of(source)?.root)?.children ?? [];
    return entries.some((entry) => field(entry, 'passes') ?? (isNamed && field(entry, 'status')));
  },

  read(source) {
    const json = JsonPlan.valid(source);
    const entries = listOf(json.root)?.children ?? [];
    checkSize(source, { tasks: entries.length });
    const statusOf = (node: Node) => json.scalar(field(node, 'status')) ?? '';
    const doneWord = entries.map(statusOf).find((word) => finished.test(word)) ?? 'done';
    const features = entries.map((node) => {
      const text = (key: string) => json.prose(field(node, key));
      const title = titleOf(
        text('title') ??
          text('name') ??
          text('description') ??
          text('feature') ??
          json.refuse(node, 'this feature has no "description"'),
      );
      const byStatus = !field(node, 'passes') && field(node, 'status');
      const isDone = byStatus ? finished.test(statusOf(node)) : passes(json, node);
      const others = keysOf(node).filter((key) => !known.includes(key));
      return {
        key: text('id') ?? '',
        title,
        details:
          labelled(['', text('description')], ...others.map((key): [string, string | undefined] => [key, text(key)])) ??
          '',
        line: json.lineOf(node),
        status: isDone ? ('done' as const) : (asideOf(statusOf(node), true) ?? ('open' as const)),
        needs: dependencyKeys.flatMap((key) => json.ids(node, key)),
        tick: byStatus ? json.set(node, 'status', JSON.stringify(doneWord)) : json.set(node, 'passes', 'true'),
      };
    });
    const { items, tick } = planOfList(withIds(features));
    const title = json.scalar(field(json.root, 'project'));
    return { title, items: items.map((item) => ({ ...item, isFeature: true })), tick };
  },
};
