import { isJsonObject, type JsonObject } from '../../base/json/json.ts'
import type { RecordedRequest } from '../../wire/message.ts'

export const JUDGE_OPENING = 'Grade an answer against this rubric.\n\nRubric:\n'

/**
 * The judge of llmh 0.1.0 sent Claude `temperature: 0`, which Anthropic's API has since dropped. Its recordings
 * also answer the judge that sends none, so against one of them a live identity gets that temperature.
 */
export function withJudgeTemperature(live: JsonObject, { url, json }: RecordedRequest): JsonObject {
  if (!isJsonObject(json) || json.temperature !== 0 || !isJsonObject(live.body)) return live
  const [first] = Array.isArray(json.messages) ? json.messages : []
  const isJudge =
    isJsonObject(first) && typeof first.content === 'string' && first.content.startsWith(JUDGE_OPENING)
  return isJudge && !url.includes('/chat/completions')
    ? { ...live, body: { temperature: 0, ...live.body } }
    : live
}
