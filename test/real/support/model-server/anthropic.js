/** Anthropic's Messages. A reply that is a list is streamed. */
export const anthropic = {
  route: /\/messages$/,
  error: ({ type = 'api_error', message, extra }) => ({ type: 'error', error: { type, message, ...extra } }),

  reply({ body, id, text, call, tokens, end }) {
    const block = call
      ? { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: call.args }
      : { type: 'text', text };
    const stop_reason = { cut: 'max_tokens', filtered: 'refusal' }[end] ?? (call ? 'tool_use' : 'end_turn');
    const usage = { input_tokens: tokens.input, output_tokens: tokens.output };
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: body.model, usage };
    if (!body.stream) return { ...message, content: [block], stop_reason };

    const empty = call ? { ...block, input: {} } : { ...block, text: '' };
    const delta = call
      ? { type: 'input_json_delta', partial_json: call.raw ?? JSON.stringify(call.args) }
      : { type: 'text_delta', text };
    return [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: empty },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ];
  },
};
