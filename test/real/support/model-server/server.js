// A scripted model on loopback, for real agent programs. Each request that offers tools takes the next step:
//
//   { text: 'done' }                          a final answer, which ends the turn
//   { write: 'a.txt', content: 'hi\n' }       the agent's own tool for files; the path is from the agent's folder
//   { shell: 'echo hi' }                      the agent's own shell tool
//   { tool: 'Name', args: {} }                any tool call
//   { tool: 'Name', raw: '{"a' }               a call whose arguments are this text, JSON or not
//   { aside: 'a plan' }                       for the next request without tools, in place of the stock reply
//   { status: 429, message, type, extra, headers }   an HTTP error
//   { text: 'ha', end: 'cut' }                a reply of any kind that is `cut` off, `filtered`, or `dropped` unfinished
//   { streamError: 'message' }                an error inside a stream that began well
//   { hang: true }                            no answer
//   { hangUp: true }                          a broken connection
//
// `times: N` repeats a step, and `subagent: 'words'` keeps it for a conversation that opens with those words.
// After the last step the answer is the text "idle". Requests without tools (titles, routing,
// summaries) get a stock reply and take no step.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { anthropic } from './anthropic.js';
import { gemini } from './gemini.js';
import { chat, responses } from './openai.js';
import { offeredTools, toolCall } from './tools.js';

const wires = [anthropic, responses, chat, gemini];

/** The counts of every reply. */
export const tokens = { input: 100, output: 20 };

/** Gives the server's address. It runs until the process ends. `noChat` refuses Chat Completions, as OpenAI does. */
export async function startModelServer(script, onRequest, { noChat } = {}) {
  const steps = script.flatMap((step) => Array(step.times ?? 1).fill(step));
  let replies = 0;

  const server = createServer(async (request, response) => {
    // Probes have no body.
    const body = await json(request).catch(() => ({}));
    const [route] = request.url.split('?');
    const wire = request.method === 'POST' ? wires.find((candidate) => candidate.route.test(route)) : undefined;
    if (noChat && wire === chat) return send(response, 400, chat.error({ message: 'For tools, use /v1/responses.' }));
    const tools = offeredTools(body);
    const step =
      wire && (tools.length > 0 || steps[0]?.aside) ? (takeStep(steps, body) ?? { text: 'idle' }) : undefined;
    onRequest({ method: request.method, route, tools, step, body }, { headers: request.headers, response });

    if (/count_?tokens$/i.test(route)) {
      return send(response, 200, { input_tokens: tokens.input, totalTokens: tokens.input });
    }
    if (!wire) return send(response, 404, { error: { message: `No route: ${request.method} ${route}` } });
    if (step?.hang) return;
    if (step?.hangUp) return response.destroy();
    if (step?.status) {
      return send(response, step.status, wire.error({ message: 'scripted error', ...step }), step.headers);
    }
    if (step?.streamError) return stream(response, [wire.error({ message: step.streamError })]);
    const call = step && toolCall(step, tools);
    const text = step
      ? (step.text ?? step.aside ?? 'No tool was offered for this step.')
      : (wire.stockText?.(body) ?? 'ok');
    const reply = wire.reply({ route, body, id: `${process.pid}_${++replies}`, text, call, tokens, end: step?.end });
    if (step?.end === 'dropped') return stream(response, reply.slice(0, -2));
    return Array.isArray(reply) ? stream(response, reply) : send(response, 200, reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** A subagent works beside its parent, so their requests come in no fixed order. */
function takeStep(steps, body) {
  const opening = JSON.stringify(
    (body.messages ?? body.input)?.filter?.(({ role }) => role === 'user').slice(0, body.input ? 3 : 1) ?? '',
  );
  const subagent = steps.find((step) => step.subagent && opening.includes(step.subagent))?.subagent;
  const at = steps.findIndex((step) => step.subagent === subagent);
  return at < 0 ? undefined : steps.splice(at, 1)[0];
}

function send(response, status, value, headers) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
}

function stream(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    if (event.type) response.write(`event: ${event.type}\n`);
    response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}
