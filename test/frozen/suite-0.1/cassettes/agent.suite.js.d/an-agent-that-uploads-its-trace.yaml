version: 2
test: an agent that uploads its trace
calls:
  - request:
      method: POST
      url: http://127.0.0.1:45247/v1/chat/completions
      json:
        model: scripted
        messages:
          - content: Be brief.
            role: system
          - role: user
            content: Hello.
        stream: false
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: chatcmpl-1
        object: chat.completion
        created: 1700000001
        model: scripted
        choices:
          - index: 0
            message:
              role: assistant
              content: "Re: Hello."
            finish_reason: stop
        usage:
          prompt_tokens: 12
          completion_tokens: 5
          total_tokens: 17
    metadata: {recordedAt: "2026-12-25T19:30:37Z", durationMs: 99}

  - request:
      method: POST
      url: http://127.0.0.1:45247/v1/traces/ingest
      json:
        data:
          - object: trace
            id: trace_279f15a5006f4e6591a710ba5ee13fb6
            workflow_name: Agent workflow
            group_id: null
            metadata: {}
          - object: trace.span
            id: span_ec7671d17f094075aacd4df9
            trace_id: trace_279f15a5006f4e6591a710ba5ee13fb6
            parent_id: span_519fac453ddb4549a637a990
            started_at: "2026-12-25T19:30:37.153Z"
            ended_at: "2026-12-25T19:30:37.430Z"
            span_data:
              type: generation
              model: scripted
              model_config: {}
              input:
                - content: Be brief.
                  role: system
                - role: user
                  content: Hello.
              output:
                - id: chatcmpl-1
                  object: chat.completion
                  created: 1700000001
                  model: scripted
                  choices:
                    - index: 0
                      message:
                        role: assistant
                        content: "Re: Hello."
                      finish_reason: stop
                  usage:
                    prompt_tokens: 12
                    completion_tokens: 5
                    total_tokens: 17
            error: null
          - object: trace.span
            id: span_519fac453ddb4549a637a990
            trace_id: trace_279f15a5006f4e6591a710ba5ee13fb6
            parent_id: span_0414523792a9421890912da2
            started_at: "2026-12-25T19:30:37.131Z"
            ended_at: "2026-12-25T19:30:37.462Z"
            span_data:
              type: custom
              name: turn
              data:
                sdk_span_type: turn
                turn: 1
                agent_name: Greeter
                usage:
                  input_tokens: 12
                  output_tokens: 5
                  cached_input_tokens: 0
                  cache_write_input_tokens: 0
            error: null
          - object: trace.span
            id: span_0414523792a9421890912da2
            trace_id: trace_279f15a5006f4e6591a710ba5ee13fb6
            parent_id: span_f5b87e5a8fc64c81a816e6d4
            started_at: "2026-12-25T19:30:37.131Z"
            ended_at: "2026-12-25T19:30:37.464Z"
            span_data:
              type: agent
              name: Greeter
              handoffs: []
              tools: []
              output_type: text
            error: null
          - object: trace.span
            id: span_f5b87e5a8fc64c81a816e6d4
            trace_id: trace_279f15a5006f4e6591a710ba5ee13fb6
            parent_id: null
            started_at: "2026-12-25T19:30:37.129Z"
            ended_at: "2026-12-25T19:30:37.470Z"
            span_data:
              type: custom
              name: task
              data:
                sdk_span_type: task
                name: Agent workflow
                usage:
                  input_tokens: 12
                  output_tokens: 5
                  cached_input_tokens: 0
                  cache_write_input_tokens: 0
                  requests: 1
                  total_tokens: 17
            error: null
    response:
      status: 204
    metadata: {recordedAt: "2026-12-25T19:30:37Z", durationMs: 24, now: ["2026-12-25T19:30:35.053+00:00", "2026-12-25T19:30:37.520+00:00"]}
