version: 2
test: "in clear: a database"
calls:
  - request:
      method: POST
      url: http://127.0.0.1:45247/v1/chat/completions
      json:
        model: scripted
        messages:
          - role: user
            content: Describe postgres://shop:made-up-0001@db.example/shop briefly.
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: chatcmpl-12
        object: chat.completion
        created: 1700000012
        model: scripted
        choices:
          - index: 0
            message:
              role: assistant
              content: "Re: Describe postgres://shop:made-up-0001@db.example/shop briefly."
            finish_reason: stop
        usage:
          prompt_tokens: 12
          completion_tokens: 5
          total_tokens: 17
    metadata: {recordedAt: "2026-12-25T19:30:38Z", durationMs: 12}
