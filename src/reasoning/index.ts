// `tillgreen/reasoning`. Nothing that this loads may use top-level await, or `require` would refuse it.
export { Refusal } from '../errors.ts';
export { type Complexity, evaluateComplexity, type Mode } from './complexity.ts';
export { ModelError } from './endpoint.ts';
export { InMemoryLessons, type Lesson, type LessonStore } from './lessons.ts';
export { ReActOrchestrator } from './orchestrator.ts';
export { ToolRegistry } from './tool-registry.ts';
export type * from './types.ts';
