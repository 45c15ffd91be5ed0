// How the providers' own SDKs, and the frameworks that rename them, begin their user agent.
const SDK_AGENT =
  /^(?:(?:\w*OpenAI|Anthropic\w*|Groq|Together|Cerebras)\/JS |Agents\/JavaScript |langchainjs-(?:azure-)?openai\/|google-genai-sdk\/|mistral-client-typescript\/|ollama-js\/|cohere-ai\/)/

// The AI SDK names its provider too. Without one, it is downloading a user's file or talking to an MCP server.
const AI_SDK_AGENT = /(?:^| )ai-sdk\/(?!provider-utils|mcp)[a-z-]+\/\d/

/** Whether a header's value shows that an LLM SDK sent the request, whatever its base URL. */
export function isSdkAgent(value: string): boolean {
  return SDK_AGENT.test(value) || AI_SDK_AGENT.test(value)
}
