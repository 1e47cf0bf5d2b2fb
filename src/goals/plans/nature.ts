// Tells what kind of step an item is from its words, in English, Chinese, Japanese and Russian. A wrong "checkpoint"
// lets a task pass with no work and a wrong "manual" stops it, so whatever is in doubt is ordinary work.
import { anyOf } from '../../text/text.ts';
import type { PlanItem } from './plan.ts';

const phrases = (...patterns: RegExp[]) => anyOf(patterns, 'iu');

/** Something is to be made or changed, whatever else the words say. */
const builds = phrases(
  /(^|\b(and|then) |[;:] )(add|build(?! (pass|succeed))|create|implement|write|document|remove|delete|replace|refactor|update|support|automate|convert|make(?! sure))\b(?=.)/,
  /添加|新增|增加|实现|實現|创建|编写|撰写|删除|移除|替换|重构|更新|支持|追加|実装|作成|削除|置換|自動化/,
  /(^|\s)(добав|реализ|созда|напис|напиш|удал|замен|обнов|автоматиз)/,
);

const markedManual = phrases(
  /[([](manual|manually|manual step|human|by hand|手动|人工|手動|вручную)[)\]]/,
  /^(manual( step)?|human|手动|人工|手動|вручную) ?[:：]/,
);

const manual = phrases(
  /^((perform|run|do|conduct|complete|execute) )?((a|the|final) )*manual ((smoke|ui|browser|e2e|end-to-end|acceptance) )?(test(s|ing)?|qa|verification|validation|check|review)( checklist| pass| steps)?($|\s?[:(,.–—-]| (of|on|in|with|for|that|across|using|from|per)\b)/,
  /^manual (?!(\S+ ){0,2}(button|mode|override|entry)\b)(\S+ ){0,3}(test|verification)($|\.|\s?[(+])/,
  /^(manually|visually) (test|verify|check|confirm|validate|inspect|review)\b/,
  /^(test|verify|check|confirm|validate)\b.* (manually|by hand|(in|with|via|by) (a )?manual test(ing)?)($|\s?[(,.:]| (in|on|with)\b)/,
  /^test\b.* (on|in|across) ((all|multiple|different|real|target|supported) ){0,2}(firefox|safari|chrome|ios|android|windows|macos|browsers|devices|platforms)\b/,
  /(手动|手工|人工)(测试|验证|检查|验收|确认)(?!功能|按钮|接口|页面|模块)/,
  /(手動|目視)で?(の|による)?(動作)?(テスト|確認|検証)(?!機能|ボタン|画面)/,
  /^(провести |выполнить )?ручн\S+ (тестиров|проверк)|^(провер|протестир).*вручную|^вручную (провер|протестир)/,
);

const signOff = phrases(
  /^(get|obtain|request|await|wait for) (\S+ ){0,2}(approval|sign-?off)($|[.,]| (from|for|of|on|before)\b)/,
  /^((final|human|user|stakeholder|owner|product( owner)?|security|design|qa|ux|legal|team|client|customer) )+(sign-?off|approval|acceptance)( testing)?($|\s?[:(,.–—-]| (of|on|for|from|by|before)\b)/,
  /^(sign[ -]?off($|[:.]| (on|from|by)\b)|(human|stakeholder) (review|verification)($|[:.]| (of|on|before)\b)|ask the user to (confirm|verify|approve|review))/,
);

const manualHeading =
  /^(manual (test(s|ing)?|qa|verification|validation|checks?|steps)|(手动|人工)(测试|验证)|手動(テスト|確認|検証)|ручн\S+ (тестирование|проверка))$/iu;

const namedCheckpoint =
  /^(final |最终|最終|финальн\S+ )?(checkpoint|检查点|チェックポイント|контрольная точка|чекпоинт) ?\d* ?($|[:：–—]|- )/iu;

const checkpoint = phrases(
  /^(re-?run|run|execute)\b.{0,60}\b(tests?|(done|dod|quality) gates?|suites?|lint(er|ers|ing)?|type[ -]?check(s|er|ing)?|build|checks|validat(e|ion)|format(ter|ting)|audit|tsc|pytest)\b(?! (in parallel|concurrently|on (every|each)|automatically|in ci))/,
  /^(ensure|make sure|verify|confirm|check)\b.*\b(tests?|suites?|lint(er|ing)?|type[ -]?checks?|build|checks|ci) (still |all )?(pass(es)?|succeeds?|(is|are) green)\b/,
  /^(verify|confirm)( (it|everything|(the )?(acceptance criteria|implementation|changes?|fix|build|results?|tests?)))?( end[ -]to[ -]end)?($| \(|[.:]| (with|by|using) | and (commit|finali[sz]e)$)/,
  /^((final|full|automated|end-to-end|e2e|build) )*(verification|(?<=final |end-to-end )(validation|checks?)|(?<=final |full )test (suite|run|pass)( (gate|run|execution|verification))?)( pass)?($|\s?[(.]| and commit$)/,
  /^review (the )?(existing|current|all|for)\b/,
  /^(all )?(\S+ )?(tests|lint|type[ -]?check|build) (pass(es)?|succeeds)($|\s?[(.])/,
  /^(运行|执行).{0,30}(测试|检查)|^(确保|确认|验证).{0,20}测试.{0,4}通过/,
  /テスト.{0,6}を実行|テストが.{0,6}(通る|パスする|成功する)ことを確認/,
  /^(запустить|прогнать).{0,40}(тест|линтер)|^(убедиться|проверить).{0,30}тесты проходят/,
);

const verifies = phrases(
  /^(verify|confirm) (that|no|all)\b|^(verify|confirm) .*\b(coverage|unchanged|no regressions?|no code changes|score\b.*\d ?%)/,
  /^(end-to-end )?(verify|confirm) (.* )?(works?|still|exists?|launches|compiles|pass(es)?|succeeds?|builds|runs|loads|renders|correctly|as expected|functionality)\b/,
  /^end-to-end verify |^validate\b.*\b(tests?|suite) pass/,
);

/** All the words of an item that asks for nothing but what the gates do. */
const gateWords = new RegExp(
  [
    /^\W*_Requirements:.*|\[x\]|\bask the user if questions arise\b|\bstep \d+|\bT\d+[a-z]?\b|\[(?:P|US\d+)\]|\(P\)/,
    /\b(?:(?:re-?)?run|execute|verif(?:y|ication)|confirm|ensure|make|sure|checks?|checkpoint|final|full|whole|entire)\b/,
    /\b(?:the|all|and|that|it|still|is|are|must|should|to|with|no|any|existing|project|everything|expected|again|fix)\b/,
    /\b(?:unit|tests?|suites?|lint(?:ers?|ing)?|type[ -]?check(?:s|er|ing)?|build|pass(?:es|ing)?|succeeds?|green)\b/,
    /\b(?:failures|errors|regressions|npm|pnpm|yarn|bun|go|cargo|mix|pytest|tsc|bash|sh)\b/,
    /最终|检查点|运行|执行|确保|确认|所有|全部|单元|测试|通过|最終|チェックポイント|すべての|全ての|全|テスト|を?実行(?:する)?|が(?:通る|パスする)ことを確認(?:する)?/,
    /запустить|прогнать|убедиться|что|все|тесты|проходят|линтер/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gimu',
);

function asksOnlyForGates({ title, details = '', ownText = details }: PlanItem): boolean {
  return ownText.length < 1000 && !/\p{L}/u.test(`${plain(title)}\n${ownText}`.replace(gateWords, ''));
}

const aboutTests = /\b(tests?|specs?)\b|测试|テスト|тест/iu;

const testFirst = phrases(
  /^(write|add|create)\b.{0,30}\b(failing|red)( \S+){0,2} (tests?|specs?)\b|^(write|add|create)\b.*\btests? first\b/,
  /\b(must|should|expected to) fail( (first|initially|before|until|for now)\b|\))|[,:;–—-] (must|should) fail\.?$|\btests?\b.* before (the )?implement/,
  /^red ?:|[([](tdd[ :,-]*)?red( phase)?[)\]]/,
  /(编写|添加).{0,10}失败的.{0,4}测试|先写.{0,6}测试|失敗する.{0,4}テスト.{0,4}(書|作成|追加)|テストを先に/,
  /(напис|добав)\S* (падающ|красн)\S+ тест/,
);

const testFirstHeading = /\btests?[ -]first\b|\bred phase\b|测试先行|测试优先|テストファースト|сначала тесты/iu;

const testsHeading =
  /^((contract|unit|integration|acceptance) )?tests?($| for\b| ?[(:–—-])|(测试|テスト)($| ?[(（])|^тесты/iu;
const workHeading = /^(core )?implementation\b|(实现|实施|実装)($| ?[(（])|^реализация/iu;

/** Tests under a heading of their own, just above the implementation, are written first even if no title says so. */
export function naturesOf(items: readonly PlanItem[]): PlanItem['nature'][] {
  let below: string[] = [];
  let isAboveWork = false;
  const natures = items.toReversed().map((item) => {
    const { headings } = item;
    const sharesParent = headings.length === below.length && headings.slice(0, -1).every((h, at) => h === below[at]);
    if (!sharesParent || headings.at(-1) !== below.at(-1)) {
      isAboveWork =
        sharesParent && testsHeading.test(plain(headings.at(-1) ?? '')) && workHeading.test(plain(below.at(-1) ?? ''));
    }
    below = headings;
    return natureOf(item) ?? (isAboveWork ? 'test-first' : undefined);
  });
  return natures.reverse();
}

export function natureOf(item: PlanItem): PlanItem['nature'] {
  if (item.nature) return item.nature;
  const nature = natureOfWords(item);
  return nature === 'checkpoint' && asksOnlyForGates(item) ? 'verify' : nature;
}

function natureOfWords({
  title,
  headings,
  isFeature,
}: Pick<PlanItem, 'title' | 'headings' | 'isFeature'>): PlanItem['nature'] {
  const words = plain(title);
  const heading = plain(headings.at(-1) ?? '');
  if (markedManual.test(words)) return 'manual';
  if (namedCheckpoint.test(words)) return 'checkpoint';
  if (!builds.test(words)) {
    if (manual.test(words) || signOff.test(words)) return 'manual';
    if (checkpoint.test(words) || (!isFeature && verifies.test(words))) return 'checkpoint';
    if (manualHeading.test(heading)) return 'manual';
  }
  return aboutTests.test(words) && (testFirst.test(words) || testFirstHeading.test(heading)) ? 'test-first' : undefined;
}

/** Of a manual step: whether it is a person's yes, which the work after it needs, and not merely their chore. */
export const isSignOff = ({ title, nature }: Pick<PlanItem, 'title' | 'nature'>): boolean =>
  nature === 'manual' || signOff.test(plain(title));

/** Whether a title such as "Smoke test" only sums up the checks beneath it. */
export const namesChecking = (title: string): boolean =>
  /\b(test(ing)?|qa|verif(y|ication)|validation|review|sign-?off)\b/i.test(title) && !builds.test(plain(title));

export const isManualStep = (title: string): boolean => natureOfWords({ title, headings: [] }) === 'manual';

/** Without emphasis, and without the numbers and tags in front. */
function plain(text: string): string {
  return text
    .slice(0, 300)
    .replace(/[*_`]/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^(?:[\d.): ]|T\d+[a-z]?\b|\[(?:P|US\d+)\]|\(P\)|\p{Extended_Pictographic}\ufe0f?)+/u, '')
    .trim();
}
