"""The same four calls as calls.js, through Python's own SDKs."""

from anthropic import Anthropic
from openai import OpenAI

messages = [{"role": "user", "content": "Grüß dich 👋"}]
chat = {"model": "gpt-4o-mini", "messages": messages, "temperature": 1.0}
claude = {"model": "claude-haiku-4-5", "messages": messages, "max_tokens": 20}
openai, anthropic = OpenAI(), Anthropic()

print(openai.chat.completions.create(**chat).choices[0].message.content)
chunks = openai.chat.completions.create(**chat, stream=True)
print("".join(chunk.choices[0].delta.content or "" for chunk in chunks))
print(anthropic.messages.create(**claude).content[0].text)
with anthropic.messages.stream(**claude) as stream:
    print(stream.get_final_text())
