/** `system1` acts at once; `system2` plans first, and reflects. */
export type Mode = 'system1' | 'system2';

export interface Complexity {
  /** `system2` when the score is above the threshold. */
  mode: Mode;
  /** From 0 to 1. */
  score: number;
  /** Each cue that moved the score, with the words that gave it. */
  reasons: string[];
}

const BASE = 0.15;
/** A text says what it wants early on, and a long one would sooner or later hold every cue. */
const READ_CHARACTERS = 2000;
/** Code, paths and addresses are left out: a mention of `design.md` does not ask for a design. */
const NAMES = /```[\s\S]*?```|`[^`\n]*`|[\w.:-]*\/[\w./-]+\.\w+|[\w-]+(?:\.[a-z]\w*)+/g;

/** Judges from its wording alone how much thought a request in English, Chinese or Russian needs. */
export function evaluateComplexity(query: string, threshold = 0.6): Complexity {
  const text = query.slice(0, READ_CHARACTERS).normalize('NFKC').toLowerCase().replaceAll('ё', 'е');
  const prose = text.replace(NAMES, ' ').trim();
  const reasons: string[] = [];
  let sum = BASE;
  const add = (weight: number, reason: string) => {
    sum += weight;
    reasons.push(reason);
  };

  for (const { pattern, weight, reason } of CUES) {
    const found = [...new Set(prose.match(pattern))].slice(0, 3);
    if (found.length > 0) add(weight * (1 + (found.length - 1) / 3), `${reason}: ${found.join(', ')}`);
  }
  const words = countWords(prose);
  if (words > 15) add(Math.min(0.25, words / 200), `is long: about ${words} words`);
  const items = prose.match(/^[ \t]*(?:[-*•]|\d+[.)、])/gm)?.length ?? 0;
  if (items >= 3) add(Math.min(0.25, items * 0.04), `lists ${items} items`);
  if (reasons.length === 0) reasons.push('is short, with no sign of difficulty');

  const score = Math.round(Math.min(1, Math.max(0, sum)) * 100) / 100;
  return { mode: score > threshold ? 'system2' : 'system1', score, reasons };
}

/** A Chinese word has about 1.6 characters. */
function countWords(text: string): number {
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  return Math.round(count(/[a-zа-я\d]+/g) + count(/\p{Script=Han}/gu) / 1.6);
}

/** Something in a text's wording that says how much thought it needs. */
interface Cue {
  readonly reason: string;
  /** Added to the score. Each further, different match adds a third as much again, twice at most. */
  readonly weight: number;
  readonly pattern: RegExp;
}

/**
 * English and Russian are lists of words, where `*` stands for any ending. Chinese has no spaces, so it is matched
 * anywhere. `\b` knows only ASCII, hence the look-arounds.
 */
function anyOf(english: string, russian: string, chinese: string, before = ''): RegExp {
  const words = `${english}|${russian}`.replaceAll('*', '[a-zа-я]*');
  return new RegExp(`${before}(?:(?<![a-zа-я])(?:${words})(?![a-zа-я])|${chinese})`, 'g');
}

const OPENING = '^(?:please |can you |could you |пожалуйста,? |请问?|帮我)?';

const CUES: readonly Cue[] = [
  {
    reason: 'asks for analysis',
    weight: 0.5,
    pattern: anyOf(
      'analy[sz]e|analysis|evaluate|assess*|compare|comparison|investigate|research|diagnose|audit|critique|weigh|forecast|prove|derive|root cause|(?:figure|find|work) out (?:why|how|what)|track down',
      '(?:про)?анализ*|оцени*|(?:дай*|дать|проведи*) оценку|сравн*|исследу*|исследова*|изучи*|расслед*|диагност*|аудит|взвесь*|спрогнозир*|докаж*|выясни*|разбер*|(?:найди*|определи*) причин*',
      '分析|评估|评价|比较|对比|调研|研究|调查|排查|诊断|审计|审查|权衡|预测|证明|推导|论证|根因|找出.{0,12}原因',
    ),
  },
  {
    reason: 'asks for a design or a plan',
    weight: 0.5,
    pattern: anyOf(
      '(?:re)?design|(?:re)?architect|plan|planning|strateg*|roadmap|devise|propose|come up with',
      '(?:с|пере)?проектир*|разработа*|(?:с|рас)планир*|план|стратеги*|дорожн* карт*|придума*|продума*|предлож(?:и|ите|ить)',
      '设计|规划|计划|策略|战略|方案|路线图|制定|策划|构思|提出',
    ),
  },
  {
    reason: 'asks for a judgement',
    weight: 0.35,
    pattern: anyOf(
      'should (?:i|we)|whether|recommend*|advi[cs]e|suggest*|trade-?offs?|pros and cons|worth|decide|justify|best (?:way|approach)|which is better|risks?|why|impact|implications',
      '(?:стоит|следует|нужно|надо) ли|целесообразн*|рекоменд*|порекоменд*|(?:по)?совет*|компромисс*|плюсы и минусы|за и против|обосну*|что (?:лучше|выбрать)|как лучше|риск*|почему|влияни*|повлия*|последстви*',
      '是否应|应该|该不该|要不要|值得|建议|推荐|利弊|优缺点|优劣|取舍|决策|哪个更|风险|为什么|影响',
    ),
  },
  {
    reason: 'is hard engineering',
    weight: 0.4,
    pattern: anyOf(
      'refactor*|migrat*|rewrite|restructure|optimi[sz]*|debug|race conditions?|deadlocks?|(?:memory )?leaks?|concurren*|distributed|scal(?:able|ability|ing)|flaky|intermittent*|thread-safe*|backwards? compatib*|(?:zero|without|no)[ -]downtime|fault[ -]toleran*|idempoten*|bottlenecks?|vulnerabilit*|shard*|consisten(?:t|cy)',
      '(?:от)?рефактор*|мигр*|перепи[шс]*|перей(?:ти|ди)|переходи*|оптимиз*|отлад*|гонк*|взаимоблокиров*|утечк*|конкурентн*|многопоточ*|распределенн*|масштабир*|нестабильн*|обратн* совместим*|без простоя|отказоустойчив*|идемпотент*|узк* мест*|уязвимост*|шардир*|согласованност*',
      '重构|迁移|重写|优化|调试|竞态|死锁|泄漏|泄露|并发|分布式|可扩展|偶发|间歇|线程安全|向后兼容|不停机|零停机|容错|高可用|幂等|瓶颈|漏洞|分片|一致性',
    ),
  },
  {
    reason: 'builds something',
    weight: 0.15,
    pattern: anyOf(
      'build|create|implement|develop|set up|scaffold|integrate',
      'созда*|сдела(?:й|йте|ть)|постро*|реализ*|внедр*|интегрир*',
      '创建|构建|搭建|实现|开发|集成',
    ),
  },
  {
    reason: 'has a wide scope',
    weight: 0.2,
    pattern: anyOf(
      'complete|full|entire|whole|comprehensive|end-to-end|from scratch|across|systems?|architectures?|platform|project|pipeline|codebase|engine|microservices|multi-[a-z]+|industry|market|trends',
      'полн(?:ый|ую|ое|оценн*)|весь|всю|всего проекта|законченн*|комплексн*|с нуля|систем*|архитектур*|платформ*|проект(?:а|е|у)?|конвейер*|кодов* баз*|движ(?:ок|ка)|микросервис*|мульти*|многоагент*|отрасл*|индустри*|рын(?:ок|к*)|тенденци*|тренд*',
      '完整|整个|全面|端到端|从零|系统|架构|平台|项目|流水线|代码库|引擎|微服务|多智能体|多租户|行业|市场|趋势',
    ),
  },
  {
    reason: 'has several steps or parts',
    weight: 0.2,
    pattern: anyOf(
      'then|after that|finally|step[ -]by[ -]step|includ(?:ing|ed)|as well as|and (?:also|give|write|add|explain|suggest|propose|recommend|fix|make|find|search|retrieve|summari[sz]e|update)|with (?:[a-z]+ )?(?:tests|testing|docs|documentation)',
      'затем|потом|после (?:этого|чего)|пошагов*|включая|включающ*|в том числе|а также|с (?:[а-я]+ )?(?:тестами|документацией)|и (?:дай|напиши|добавь|объясни|предложи|исправь|сделай|найди|составь|обнови)*',
      '然后|接着|之后|最后|分步|逐步|第[一二三]步|包括|包含|以及|同时|并(?![发行])',
    ),
  },
  {
    reason: 'has conditions to meet',
    weight: 0.15,
    pattern: anyOf(
      'if|unless|otherwise|assuming|suppose|given|considering|taking into account|while (?:keeping|preserving)|without (?:breaking|losing)|must',
      'если|иначе|предполож*|учитывая|с учетом|при условии|сохран(?:ив|яя)|не (?:ломая|теряя)',
      '如果|否则|假设|考虑|前提|保证|确保|必须|兼顾',
    ),
  },
  {
    reason: 'opens like a look-up or a single action',
    weight: -0.3,
    pattern: anyOf(
      "what(?: is|'s| does| time)|who|when|where|how (?:many|much)|define|translate|convert|calculate|read|open|show|list|print|search|look up",
      'что (?:такое|значит|означает)|кто|когда|где|сколько|переведи*|посчитай*|прочитай*|прочти*|открой*|покажи*|выведи*|поищи*',
      '什么是|谁|翻译|计算|读取|打开|显示|列出|搜索|查询|查一下',
      OPENING,
    ),
  },
  {
    reason: 'is a small edit',
    weight: -0.3,
    pattern: anyOf(
      'typos?|spelling|rename|bump|one-line|a comment|unused import*|wording',
      'опечатк*|переимену*|комментарий|одну строку',
      '错别字|拼写|重命名|版本号|注释|是什么意思',
    ),
  },
];
