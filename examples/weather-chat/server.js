// A streaming chat with one tool. It knows nothing of llmh.
import express from 'express'
import OpenAI from 'openai'

const { MODEL = 'gpt-4o-mini', PORT = 3000, WEATHER_URL = 'https://wttr.in' } = process.env
const openai = new OpenAI()

const weather = {
  name: 'get_weather',
  description: 'Gives the weather in a city now.',
  parameters: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
  parse: JSON.parse,
  function: async ({ city }) => (await fetch(`${WEATHER_URL}/${encodeURIComponent(city)}?format=3`)).text(),
}

const app = express()
app.use(express.json(), express.static(`${import.meta.dirname}/public`))

app.post('/api/chat', async (request, response) => {
  const run = openai.chat.completions.runTools({
    model: MODEL,
    stream: true,
    tools: [{ type: 'function', function: weather }],
    messages: [
      { role: 'system', content: 'You answer questions about the weather in one sentence.' },
      ...request.body.messages,
    ],
  })
  response.type('text/plain')
  run.on('content', (text) => response.write(text))
  await run.done().catch(() => response.write('Sorry, I cannot answer just now.'))
  response.end()
})

app.listen(Number(PORT), '127.0.0.1', () => console.log(`Listening on port ${PORT}.`))
