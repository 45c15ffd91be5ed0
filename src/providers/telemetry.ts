// Where frameworks upload traces and usage on the same host as their LLM calls, or through the same gateway.
const UPLOADS = [
  // The OpenAI Agents SDK.
  String.raw`/traces/ingest`,
  // OpenTelemetry's protocol, which Mistral's SDK, Portkey and most tracing libraries speak.
  String.raw`/v1/(?:traces|metrics|logs)`,
  // Anthropic's tools.
  String.raw`/api/(?:event_logging(?:/v\d+)?/batch|claude_code/metrics)`,
  // LangSmith and Langfuse.
  String.raw`/runs/(?:multipart|batch)`,
  String.raw`/api/public/ingestion`,
]

const UPLOAD = new RegExp(`(?:${UPLOADS.join('|')})/?(?:\\?|$)`)

/** Whether a request to a provider's address only reports on a run, and so has no part in its result. */
export function isTelemetry(method: string, url: string): boolean {
  return method.toUpperCase() === 'POST' && UPLOAD.test(url)
}
