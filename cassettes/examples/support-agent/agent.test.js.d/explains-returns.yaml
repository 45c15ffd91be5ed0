version: 3
test: explains returns
calls:
  - request:
      method: POST
      url: http://127.0.0.1:8080/v1/chat/completions
      json:
        model: SmolLM2-135M-Instruct
        temperature: 0
        max_tokens: 60
        stream: true
        messages:
          - role: system
            content: You help the customers of a tea shop. Today is 25 December 2026.
          - role: user
            content: |-
              Policy: Customers can return any item within 30 days for a full refund.
              Question: How long do I have to return a teapot?
              Answer in one sentence.
    response:
      status: 200
      headers:
        content-type: text/event-stream
      answer:
        text: You can return a teapot within 30 days for a full refund.
        finishReason: stop
      framing: sse
      events:
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798182491,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":"You"}}],"created":1798182491,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" can"}}],"created":1798182491,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" return"}}],"created":1798182492,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798182492,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" te"}}],"created":1798182492,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":"ap"}}],"created":1798182492,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":"ot"}}],"created":1798182492,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" within"}}],"created":1798182492,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" "}}],"created":1798182493,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":"3"}}],"created":1798182493,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":"0"}}],"created":1798182493,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" days"}}],"created":1798182493,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" for"}}],"created":1798182493,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798182493,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" full"}}],"created":1798182493,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":" refund"}}],"created":1798182494,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798182494,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}'}
        - {data: '{"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798182494,"id":"chatcmpl-0NN6dFOe4JqtrXB8EiZBzRotNEdoYUWY","model":"SmolLM2-135M-Instruct","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":1,"prompt_n":72,"prompt_ms":1064.936,"prompt_per_token_ms":14.790777777777777,"prompt_per_second":67.60969673294922,"predicted_n":18,"predicted_ms":2638.364,"predicted_per_token_ms":146.57577777777777,"predicted_per_second":6.8224096447647105}}'}
        - {data: "[DONE]"}
    metadata: {recordedAt: "2026-12-26T07:40:29Z", durationMs: 3737, eventsAtMs: [1101, 1101, 1275, 1431, 1565, 1713, 1859, 2009, 2171, 2339, 2479, 2628, 2787, 2943, 3135, 3271, 3435, 3589, 3731, 3731], now: ["2026-12-25T07:07:40.228+00:00", "2026-12-25T07:08:14.437+00:00"]}
