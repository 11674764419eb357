package control

// AskToLand takes teammates' names, and returns lines about the request once that is in the queue.
const AskToLand Op[[]string, []string] = "ask to land"
