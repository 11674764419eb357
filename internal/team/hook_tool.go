package team

// HookTool names a tool of 'ciurma mcp' that is listed to no model, and the
// helper that answers it. An agent runs a hook through it without starting a process.
const HookTool = "hook_call"
