const error = ({ type = 'server_error', message, extra }) => ({ error: { type, message, ...extra } });

/** OpenAI's Responses. */
export const responses = {
  route: /\/responses$/,
  error,

  reply({ body, id, text, call, tokens: { input, output }, end }) {
    const usage = { input_tokens: input, output_tokens: output, total_tokens: input + output };
    const item = outputItem(id, text, call);
    const reason = { cut: 'max_output_tokens', filtered: 'content_filter' }[end];
    const at = { output_index: 0, item_id: item.id };
    const isFunction = item.type === 'function_call';
    return [
      { type: 'response.created', response: { id: `resp_${id}`, created_at: 1, model: body.model } },
      { type: 'response.output_item.added', output_index: 0, item: call ? item : { ...item, content: [] } },
      ...(call ? [] : [{ type: 'response.output_text.delta', ...at, content_index: 0, delta: text }]),
      ...(isFunction ? [{ type: 'response.function_call_arguments.delta', ...at, delta: item.arguments }] : []),
      { type: 'response.output_item.done', output_index: 0, item },
      {
        type: reason ? 'response.incomplete' : 'response.completed',
        response: { id: `resp_${id}`, usage, incomplete_details: reason && { reason } },
      },
    ];
  },
};

function outputItem(id, text, call) {
  if (!call) return { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] };
  const item = {
    id: `fc_${id}`,
    status: 'completed',
    call_id: `call_${id}`,
    name: call.name,
    namespace: call.namespace,
  };
  if (typeof call.args === 'string') return { type: 'custom_tool_call', ...item, input: call.args };
  return { type: 'function_call', ...item, arguments: call.raw ?? JSON.stringify(call.args) };
}

/** OpenAI's Chat Completions. */
export const chat = {
  route: /\/chat\/completions$/,
  error,

  reply({ body, id, text, call, tokens: { input, output }, end }) {
    const message = { role: 'assistant', content: call ? null : text };
    if (call) {
      const called = { name: call.name, arguments: call.raw ?? JSON.stringify(call.args) };
      message.tool_calls = [{ index: 0, id: `call_${id}`, type: 'function', function: called }];
    }
    const finish_reason = { cut: 'length', filtered: 'content_filter' }[end] ?? (call ? 'tool_calls' : 'stop');
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    const chunk = { id: `chatcmpl-${id}`, object: 'chat.completion.chunk', created: 1, model: body.model };
    if (!body.stream) {
      return { ...chunk, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage };
    }
    return [
      { ...chunk, choices: [{ index: 0, delta: message }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage },
      '[DONE]',
    ];
  },
};
