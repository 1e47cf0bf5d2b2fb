import { Refusal } from '../errors.ts';

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const part = /(\d+(?:\.\d+)?) ?(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?) ?/gy;

/** A timer holds 2^31 ms, a little over 24 days, and fires at once when given more. */
const longestMs = 24 * 86_400_000;

/** `90s`, `1h30m` or bare seconds, in milliseconds. Undefined unless it is a duration above zero and up to 24 days. */
export function parseDuration(value: string | number): number | undefined {
  const text = String(value).trim().toLowerCase();
  let ms = 0;
  const rest = (/^[\d.]+$/.test(text) ? `${text}s` : text).replace(part, (_, amount: string, unit: string) => {
    ms += Number(amount) * (unitMs[unit === 'ms' ? unit : unit.charAt(0)] ?? Number.NaN);
    return '';
  });
  ms = Math.round(ms);
  return rest === '' && ms > 0 && ms <= longestMs ? ms : undefined;
}

/** What `--until` means, in milliseconds since 1970: the next such time on the local clock, or a duration from now. */
export function parseDeadline(text: string, now: number): number {
  const [, hour, minute = '0', half] =
    /^(\d{1,2})(?::(\d\d)\s*|\s*(?=[ap]m$))([ap]m)?$/.exec(text.trim().toLowerCase()) ?? [];
  if (
    hour !== undefined &&
    Number(minute) < 60 &&
    (half ? Number(hour) >= 1 && Number(hour) <= 12 : Number(hour) < 24)
  ) {
    const time = new Date(now);
    const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
    time.setHours(hours, Number(minute), 0, 0);
    if (time.getTime() > now) return time.getTime();
    // By the calendar, since a night on which the clocks change is not 24 hours long.
    time.setDate(time.getDate() + 1);
    return time.setHours(hours, Number(minute), 0, 0);
  }
  // A bare 7 would be seven seconds, where seven o'clock or seven hours was meant.
  const ms = /[a-z]/i.test(text) ? parseDuration(text) : undefined;
  if (ms === undefined)
    throw new Refusal(`--until ${text} is neither a time of day nor a duration.`, 'Write it as 07:30, 7am or 8h.');
  return now + ms;
}
