import { isJsonObject, type Json } from '../../base/json/json.ts'
import type { RecordedRequest } from '../../wire/message.ts'

const JUDGE_OPENING = 'Grade an answer against this rubric.\n\nRubric:\n'

/**
 * The JSON body as it is matched. The judge of llmh 0.1.0 sent Claude `temperature: 0`, which Anthropic's API
 * has since dropped. Its recordings, which hold no `anthropic-version`, also answer the judge that sends none.
 */
export function withoutJudgeTemperature(json: Json, { url, headers }: RecordedRequest): Json {
  if (!isJsonObject(json) || json.temperature !== 0 || headers?.['anthropic-version'] !== undefined)
    return json
  const { temperature: _dropped, ...rest } = json
  const [first] = Array.isArray(json.messages) ? json.messages : []
  const isJudge =
    isJsonObject(first) && typeof first.content === 'string' && first.content.startsWith(JUDGE_OPENING)
  return isJudge && !url.includes('/chat/completions') ? rest : json
}
