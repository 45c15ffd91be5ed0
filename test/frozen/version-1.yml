# In the format of llm-test-harness. The id is invented and the answer is scripted.
interactions:
  - id: sha256:0001
    request:
      provider: openai
      model: gpt-4o-mini
      messages:
        - role: user
          content: Say hello.
    response:
      type: message
      content:
        - type: text
          text: 1e3
version: 1
