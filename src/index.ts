import './golden/node-test-types.ts'
export { LlmhError } from './base/errors.ts'
export type { Input } from './providers/input.ts'
export type { LlmCall } from './providers/llm-call.ts'
export type { Output, ToolCall } from './providers/output.ts'
export { type Provider, type ProviderReply, registerProvider } from './providers/registry.ts'
export type { Fault } from './scripting/faults/fault.ts'
export { injectFault } from './scripting/faults/inject-fault.ts'
export { mockLLM } from './scripting/replies/mock-llm.ts'
export type { ScriptedReply } from './scripting/replies/reply.ts'
export type { ToolRun } from './cassette/tool-traffic.ts'
export { recordMcp } from './tools/mcp/record-mcp.ts'
export { recordTool } from './tools/functions/record-tool.ts'
export { toolRuns } from './tools/tool-runs.ts'
export { toOutput } from './providers/to-output.ts'
export type { Interaction } from './wire/interaction.ts'
export { type Scrubber, Scrubbers } from './secrets/scrubbers.ts'
export { type Config, defineConfig, type Mode } from './config/config.ts'
export { llmCalls } from './scope/current-scope.ts'
export { withCassette } from './runners/with-cassette.ts'
export type { BaselineChange, BaselineComparison } from './eval/baseline/compare.ts'
export type { DatasetResult } from './eval/dataset/result.ts'
export type { Evaluation, Metric, MetricContext, Score } from './eval/metric.ts'
export { Metrics } from './eval/metrics.ts'
export { assertBaseline, compareBaseline, saveBaseline } from './eval/baseline/baselines.ts'
export { assertDataset, evaluateDataset } from './eval/dataset/datasets.ts'
export { assertMetrics, evaluate } from './eval/evaluation.ts'
export { compareVersions, measureDrift, runCorpus, tryModel } from './drift/drift.ts'
export type { DriftReport, Sample } from './drift/drift-report.ts'
export { MissingGoldenError } from './golden/missing-golden-error.ts'
export type { CompareOptions, Comparison, GoldenOptions, SnapshotOptions } from './golden/options.ts'
export {
  assertGolden,
  checkGolden,
  compareOutputs,
  goldenPath,
  type GoldenResult,
  recordGolden,
} from './golden/goldens.ts'
