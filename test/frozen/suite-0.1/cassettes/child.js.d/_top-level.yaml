version: 2
test: child.js (top level)
calls:
  - request:
      method: POST
      url: http://127.0.0.1:45247/v1/chat/completions
      json:
        model: scripted
        messages:
          - role: user
            content: Hello from a child.
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: chatcmpl-15
        object: chat.completion
        created: 1700000015
        model: scripted
        choices:
          - index: 0
            message:
              role: assistant
              content: "Re: Hello from a child."
            finish_reason: stop
        usage:
          prompt_tokens: 12
          completion_tokens: 5
          total_tokens: 17
    metadata: {recordedAt: "2026-12-25T19:30:39Z", durationMs: 84}
