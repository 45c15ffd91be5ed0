from openai import OpenAI

client = OpenAI()


def greet(language):
    reply = client.chat.completions.create(
        model="gpt-4o-mini",
        messages=[{"role": "user", "content": f"Say hello in {language}, in one word."}],
    )
    return reply.choices[0].message.content.lower()


def test_greets_in_french():
    assert "bonjour" in greet("French")


def test_greets_in_spanish():
    assert "hola" in greet("Spanish")
