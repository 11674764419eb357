#!/bin/sh
# This is not Claude Code. It does what only a model-driven member can: it uses
# tokens, begins a turn, and waits for a permission. It reads no mail.
[ "$1" != --version ] || exec echo 2.1.0

transcript=$HOME/transcript.jsonl

# hook EVENT FIELDS
hook() {
	printf '{"hook_event_name":"%s","session_id":"1","transcript_path":"%s",%s}\n' "$1" "$transcript" "$2" | ciurma hook
}

echo '{"type":"assistant","message":{"id":"1","usage":{"input_tokens":1,"output_tokens":1}}}' >"$transcript"
hook SessionStart '"model":"sonnet"'
hook PreToolUse '"tool_name":"Bash"'
hook PermissionRequest '"tool_name":"Bash","tool_input":{"command":"true"}'
exec sleep 600
