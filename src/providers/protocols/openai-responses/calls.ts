import { type Fields, fields, string } from '../../fields.ts'

interface Call {
  id: unknown
  name: unknown
  arguments: unknown
}

const ALWAYS_OWN = [
  'function_call',
  'custom_tool_call',
  'computer_call',
  'local_shell_call',
  'apply_patch_call',
]

function isOwn({ type, environment, execution }: Fields): boolean {
  // A shell runs in the application unless it has a container of the provider's.
  if (type === 'shell_call') return !string(fields(environment).type).startsWith('container')
  if (type === 'tool_search_call') return execution === 'client'
  return type === 'mcp_approval_request' || ALWAYS_OWN.includes(string(type))
}

/** The call that the application must answer. A tool that the provider runs itself, such as web search, is none. */
export function applicationCall(item: Fields): Call | undefined {
  if (!isOwn(item)) return undefined
  return {
    id: item.call_id ?? item.id,
    name: item.name ?? string(item.type).replace(/_call$/, ''),
    arguments: item.action ?? item.actions ?? item.operation ?? item.arguments ?? item.input,
  }
}
