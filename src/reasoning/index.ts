// `tillgreen/reasoning`. Nothing that this loads may use top-level await, or `require` would refuse it.
export { Refusal } from '../errors.ts';
export { type Complexity, evaluateComplexity, type Mode } from './complexity.ts';
export { InMemoryLessons } from './lessons.ts';
export { ModelError } from './model-error.ts';
export { ReActOrchestrator } from './orchestrator.ts';
export {
  type JsonSchema,
  type McpServer,
  type Tool,
  type ToolContext,
  type ToolFunction,
  type ToolMatch,
  type ToolMetadata,
  ToolRegistry,
} from './tool-registry.ts';
export type * from './types.ts';
