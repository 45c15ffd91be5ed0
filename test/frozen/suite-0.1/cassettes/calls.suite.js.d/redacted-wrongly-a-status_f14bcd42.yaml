version: 2
test: "redacted wrongly: a status"
calls:
  - request:
      method: POST
      url: http://127.0.0.1:45247/v1/chat/completions
      json:
        model: scripted
        messages:
          - role: user
            content: Tell the customer.
        metadata:
          authorization: "[REDACTED]"
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: chatcmpl-5
        object: chat.completion
        created: 1700000005
        model: scripted
        choices:
          - index: 0
            message:
              role: assistant
              content: "Re: Tell the customer."
            finish_reason: stop
        usage:
          prompt_tokens: 12
          completion_tokens: 5
          total_tokens: 17
    metadata: {recordedAt: "2026-12-25T19:30:38Z", durationMs: 15}

  - request:
      method: POST
      url: http://127.0.0.1:45247/v1/chat/completions
      json:
        model: scripted
        messages:
          - role: user
            content: It was [REDACTED] today.
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: chatcmpl-6
        object: chat.completion
        created: 1700000006
        model: scripted
        choices:
          - index: 0
            message:
              role: assistant
              content: "Re: It was [REDACTED] today."
            finish_reason: stop
        usage:
          prompt_tokens: 12
          completion_tokens: 5
          total_tokens: 17
    metadata: {recordedAt: "2026-12-25T19:30:38Z", durationMs: 20}
