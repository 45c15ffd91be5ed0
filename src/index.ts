import './harness/goldens/node-test-types.ts'
export { LlmhError } from './core/errors.ts'
export type { LlmCall } from './core/llm-call.ts'
export type { Output, ToolCall } from './core/output.ts'
export { type Provider, type ProviderReply, registerProvider } from './providers/registry.ts'
export type { Fault } from './harness/faults/fault.ts'
export { injectFault } from './harness/faults/inject-fault.ts'
export { toOutput } from './providers/to-output.ts'
export type { Interaction } from './cassette/cassette.ts'
export { type Scrubber, Scrubbers } from './cassette/scrubbers.ts'
export { type Config, defineConfig, type Mode } from './harness/settings/config.ts'
export { llmCalls } from './harness/current-scope.ts'
export { withCassette } from './runners/with-cassette.ts'
export type { BaselineChange, BaselineComparison } from './eval/baseline/compare.ts'
export type { DatasetResult } from './eval/dataset/result.ts'
export type { Evaluation, Metric, MetricContext, Score } from './eval/metric.ts'
export { Metrics } from './eval/metrics.ts'
export { assertBaseline, compareBaseline, saveBaseline } from './harness/evaluation/baselines.ts'
export { assertDataset, evaluateDataset } from './harness/evaluation/datasets.ts'
export { assertMetrics, evaluate } from './harness/evaluation/evaluation.ts'
export { compareVersions, measureDrift, runCorpus, tryModel } from './harness/drift-runs.ts'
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
} from './harness/goldens/goldens.ts'
