version: 2
test: "in clear: a hosted tool"
calls:
  - request:
      method: POST
      url: http://127.0.0.1:45247/v1/chat/completions
      json:
        model: scripted
        messages:
          - role: user
            content: List my files.
        tools:
          - type: mcp
            server_url: https://mcp.example/sse?api_token=made-up-mcp-login-0001
            headers:
              X-Auth-Token: made-up-mcp-login-0001
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: chatcmpl-11
        object: chat.completion
        created: 1700000011
        model: scripted
        choices:
          - index: 0
            message:
              role: assistant
              content: "Re: List my files."
            finish_reason: stop
        usage:
          prompt_tokens: 12
          completion_tokens: 5
          total_tokens: 17
    metadata: {recordedAt: "2026-12-25T19:30:38Z", durationMs: 11}
