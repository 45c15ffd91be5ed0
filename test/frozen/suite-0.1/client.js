import OpenAI from 'openai'

export const openai = new OpenAI()

export async function ask(content, more, options) {
  const body = { model: 'scripted', messages: [{ role: 'user', content }], ...more }
  return (await openai.chat.completions.create(body, options)).choices[0].message.content
}
