// Which variables get a placeholder. One must never hide a credential that a live call could use,
// nor make an SDK refuse a set-up that works without it.
export interface Machine {
  /** In replay no call is live, so a login elsewhere on the machine is of no use. */
  replay: boolean
  /** Whether any of these is in the environment or in a `.env` file. */
  has(...variables: string[]): boolean
  /** Whether any of these exists below the user's home or configuration folder. */
  hasFile(...paths: string[]): boolean
  installed(...packages: string[]): boolean
  /** Whether the project's own package.json names this package. */
  declares(name: string): boolean
}

const PLAIN_KEYS = [
  'OPENAI_API_KEY',
  'GOOGLE_GENERATIVE_AI_API_KEY',
  'MISTRAL_API_KEY',
  'CO_API_KEY',
  'COHERE_API_KEY',
  'GROQ_API_KEY',
  'OPENROUTER_API_KEY',
  'DEEPSEEK_API_KEY',
  'TOGETHER_API_KEY',
  'TOGETHER_AI_API_KEY',
  'XAI_API_KEY',
  'PERPLEXITY_API_KEY',
  'FIREWORKS_API_KEY',
  'CEREBRAS_API_KEY',
]

/** Only where the client is installed, since an application may pick its provider by which key is set. */
const KEYS_OF_PACKAGES = {
  '@ai-sdk/alibaba': 'ALIBABA_API_KEY',
  '@ai-sdk/azure': 'AZURE_API_KEY',
  '@ai-sdk/baseten': 'BASETEN_API_KEY',
  '@ai-sdk/deepinfra': 'DEEPINFRA_API_KEY',
  '@ai-sdk/huggingface': 'HUGGINGFACE_API_KEY',
  '@ai-sdk/moonshotai': 'MOONSHOT_API_KEY',
}

function packages(machine: Machine): string[] {
  const keys = Object.entries(KEYS_OF_PACKAGES).flatMap(([name, key]) => (machine.installed(name) ? key : []))
  return machine.replay && keys.includes('AZURE_API_KEY') ? [...keys, 'AZURE_RESOURCE_NAME'] : keys
}

/** Like AzureOpenAI, its client throws when it has both a key and a token provider. */
function foundry(machine: Machine): string[] {
  const takesKey = machine.installed('@anthropic-ai/foundry-sdk') && !machine.declares('@azure/identity')
  return takesKey ? ['ANTHROPIC_FOUNDRY_API_KEY'] : []
}

function anthropic(machine: Machine): string[] {
  // A key also keeps the SDK from renewing a profile's login, which rewrites the user's file.
  const hasLogin =
    !machine.replay &&
    (machine.has('ANTHROPIC_PROFILE', 'ANTHROPIC_CONFIG_DIR', 'ANTHROPIC_FEDERATION_RULE_ID') ||
      machine.hasFile('anthropic'))
  return machine.has('ANTHROPIC_AUTH_TOKEN') || hasLogin ? [] : ['ANTHROPIC_API_KEY']
}

function google(machine: Machine): string[] {
  const hasLogin =
    machine.has('GOOGLE_APPLICATION_CREDENTIALS') ||
    machine.hasFile('gcloud/application_default_credentials.json')
  // The SDK warns when both keys are set, and in Vertex mode would take a key over the login.
  const key = machine.has('GOOGLE_API_KEY') || (hasLogin && !machine.replay) ? [] : ['GEMINI_API_KEY']
  if (hasLogin || !machine.installed('google-auth-library', '@google/genai')) return key
  // Without a project, the login library runs gcloud and asks the metadata service. Only it reads this spelling.
  const project = machine.has('GOOGLE_CLOUD_PROJECT', 'GCLOUD_PROJECT') ? [] : ['gcloud_project']
  return [...key, 'GOOGLE_APPLICATION_CREDENTIALS', ...project]
}

function azure(machine: Machine): string[] {
  const endpoint = machine.replay ? ['AZURE_OPENAI_ENDPOINT'] : []
  // AzureOpenAI throws when it has both a key and a token provider.
  if (!machine.declares('@azure/identity')) return [...endpoint, 'AZURE_OPENAI_API_KEY']
  const hasLogin = machine.has('AZURE_CLIENT_ID', 'IDENTITY_ENDPOINT') || machine.hasFile('.azure')
  return machine.replay || !hasLogin
    ? [...endpoint, 'AZURE_TENANT_ID', 'AZURE_CLIENT_ID', 'AZURE_CLIENT_SECRET']
    : []
}

function bedrock(machine: Machine): string[] {
  if (!machine.installed('@aws-sdk/client-bedrock-runtime', '@ai-sdk/amazon-bedrock')) return []
  const hasFiles =
    machine.has('AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE') ||
    machine.hasFile('.aws/config', '.aws/credentials')
  const hasLogin =
    hasFiles ||
    machine.has(
      'AWS_ACCESS_KEY_ID',
      'AWS_PROFILE',
      'AWS_WEB_IDENTITY_TOKEN_FILE',
      'AWS_CONTAINER_CREDENTIALS_RELATIVE_URI',
      'AWS_CONTAINER_CREDENTIALS_FULL_URI',
    )
  return [
    // Only Bedrock reads this one, so other AWS services keep the user's login.
    ...(machine.replay ? ['AWS_BEARER_TOKEN_BEDROCK'] : []),
    ...(hasLogin ? [] : ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY']),
    ...(hasFiles || machine.has('AWS_REGION') || (hasLogin && !machine.replay) ? [] : ['AWS_REGION']),
  ]
}

function gateway(machine: Machine): string[] {
  return !machine.replay && machine.has('VERCEL_OIDC_TOKEN') ? [] : ['AI_GATEWAY_API_KEY']
}

export function defaultPlaceholders(machine: Machine): string[] {
  return [
    ...PLAIN_KEYS,
    ...[packages, anthropic, foundry, google, azure, bedrock, gateway].flatMap((rule) => rule(machine)),
  ]
}
