package control

// ReopenWithPrompt is ReopenLead with a prompt from the user. It is an operation of
// its own, so that an older supervisor refuses it, and does not drop the prompt.
const ReopenWithPrompt Op[string, None] = "reopen its lead with a prompt"
