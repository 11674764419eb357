package team

// LeadTools names the tools of 'ciurma mcp' that the lead alone has. Its subagents
// reach the same server, which cannot tell them from it, so drivers keep these from them.
func LeadTools() []string {
	return []string{"spawn_teammate", "shutdown_teammate", "restart_teammate", "review_plan", "land_work"}
}

// SendTool is the tool by which the lead alone may interrupt. Drivers keep that from its subagents too.
const SendTool = "send_message"
