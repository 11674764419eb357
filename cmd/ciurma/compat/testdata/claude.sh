#!/bin/sh
# This is not Claude Code. It does what only a model-driven member can: it has a
# conversation, and uses two tokens at each launch. In plan or bypass mode it
# then sits idle; in any other it begins a turn, and waits for a permission.
# It reads no mail. Its arguments go to ~/MEMBER.argv, one to a line.
[ "$1" != --version ] || exec echo 2.1.0

printf '%s\n' "$@" >"$HOME/$CIURMA_MEMBER.argv"
while [ $# -gt 0 ]; do
	case $1 in
	--session-id | --resume) conversation=$2 ;;
	--model) model=$2 ;;
	--permission-mode) mode=$2 ;;
	esac
	shift
done
transcript=$HOME/$conversation.jsonl

# hook EVENT FIELDS
hook() {
	printf '{"hook_event_name":"%s","session_id":"%s","transcript_path":"%s",%s}\n' "$1" "$conversation" "$transcript" "$2" | ciurma hook
}

# load_tools is what makes a member ready for mail.
load_tools() {
	{
		echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"stand-in"}}}'
		echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
		echo '{"jsonrpc":"2.0","id":2,"method":"tools/list"}'
		exec sleep 600
	} | ciurma mcp
}

echo '{"type":"user"}' >>"$transcript" # without which there is nothing to resume
printf '{"type":"assistant","message":{"id":"%s","usage":{"input_tokens":1,"output_tokens":1}}}\n' $$ >>"$transcript"
hook SessionStart "\"model\":\"$model\""
case $mode in
plan | bypassPermissions) load_tools ;;
*)
	hook PreToolUse '"tool_name":"Bash"'
	hook PermissionRequest '"tool_name":"Bash","tool_input":{"command":"true"}'
	;;
esac
exec sleep 600
