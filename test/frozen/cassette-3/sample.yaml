# Scripted for the tests. No reply here came from a provider.
version: 3
test: every mark
shared:
  system: You are the support agent of a shop.
  tools:
    - name: find_order
calls:
  - request:
      id: 1
      method: POST
      url: http://127.0.0.1:4000/v1/messages
      json:
        system: {$shared: system}
        tools: {$shared: tools}
        messages:
          - role: user
            content:
              - type: text
                text: Where is it?
                cache_control:
                  type: ephemeral
        $$earlier: own key
    response:
      status: 200
      framing: sse
      events:
        - {data: {$join: ['{"tools":', {$sharedJson: tools}, "}"]}}
    metadata: {recordedAt: "2026-12-25T06:00:00Z", durationMs: 9}

  - request:
      id: 2
      continues: 1
      json:
        $earlier: all
        $without: [$earlier]
        messages:
          - $earlier: 1 of 1
            content: {$moved: [0, text]}
          - role: assistant
            content: In Leeds.
          - role: user
            content: Thanks.
    response:
      status: 200
    metadata: {recordedAt: "2026-12-25T06:00:00Z", durationMs: 9}

  - request:
      continues: 2
      json:
        $earlier: all
        $keys: [seed, system, messages]
        seed: 1
        system:
          $join:
            - $earlier: 1-31 of 36
            - bank.
        messages:
          - $earlier: 2-3 of 3
    response:
      status: 200
    metadata: {recordedAt: "2026-12-25T06:00:00Z", durationMs: 9}

  - request:
      method: POST
      url: http://127.0.0.1:4000/v1/embeddings
      json:
        input: [a, b, c]
    response:
      status: 200
      json:
        embeddings:
          - {$blob: 455949aa5b9121c5b2968c91178e5811.bin, as: float32, offset: 0, length: 8}
          - {$blob: 455949aa5b9121c5b2968c91178e5811.bin, as: float64, offset: 8, length: 8}
          - {$blob: 455949aa5b9121c5b2968c91178e5811.bin, as: base64, offset: 0, length: 4}
    metadata: {recordedAt: "2026-12-25T06:00:00Z", durationMs: 9}
