// Package mcp serves the team tools to a member's agent, as the MCP server "team".
//
// A model pays for every word of a tool's description and result, so both are
// short. No tool takes a command or answers a permission.
package mcp

import (
	"context"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ciurma/internal/diag"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

// Serve answers on standard input and output until the agent hangs up.
func Serve(ctx context.Context, actor team.Actor, version string) error {
	server := newServer(actor, version)
	server.AddReceivingMiddleware(answerHooks, afterListing(sync.OnceFunc(func() {
		go func() { diag.Ignore("connect to the runner", supervisor.RelayTools(ctx)) }() // outside a runner, the tools work all the same
	})))
	return server.Run(ctx, &sdk.StdioTransport{MaxLineLength: -1}) // a hook brings a whole prompt, and a line past a limit would end the server
}

func newServer(actor team.Actor, version string) *sdk.Server {
	// By default the tools are said to change, and subscribing to that costs each start a round trip.
	fixedTools := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}
	server := sdk.NewServer(&sdk.Implementation{Name: "team", Version: version}, &sdk.ServerOptions{Capabilities: fixedTools})
	t := tools{actor}
	add(server, team.SendTool, "Send a message to a team member. It wakes them, or reaches them between tool calls.", writes, t.sendMessage)
	add(server, "list_teammates", "List the members: state, task, context use and activity.", reads, t.listTeammates)
	add(server, "task_create", "Add a task to the shared list.", writes, t.taskCreate)
	add(server, "task_list", "List the shared tasks.", reads, t.taskList)
	add(server, "task_get", "Show one task in full.", reads, t.taskGet)
	add(server, "task_claim", "Take a task and start it. Without an id, the next that is ready.", writes, t.taskClaim)
	add(server, "task_update", "Complete, release, assign, edit or delete a task.", writes, t.taskUpdate)
	if actor.Leads() {
		add(server, "spawn_teammate", "Start a teammate in its own pane.", writes, t.spawnTeammate)
		add(server, "shutdown_teammate", "Ask teammates to leave, and wait for their answers.", writes, t.shutdownTeammate)
		add(server, "restart_teammate", "Hand a teammate's task and files to a new conversation, as when its context is full or its vendor's limit is reached.", writes, t.restartTeammate)
		add(server, "review_plan", "Approve or reject a teammate's plan.", writes, t.reviewPlan)
		add(server, "land_work", "Ask the user to check and merge teammates' branches.", writes, t.landWork)
	} else {
		add(server, "respond_shutdown", "Answer a request to shut down.", writes, t.respondShutdown)
	}
	return server
}

type tools struct{ actor team.Actor }

type noInput struct{}

const reads, writes = true, false

func add[In any](server *sdk.Server, name, description string, readOnly bool, run func(context.Context, In) (string, error)) {
	schema, _ := jsonschema.For[In](nil) // AddTool panics without one
	tool := &sdk.Tool{Name: name, Description: description, InputSchema: listed(schema)}
	if readOnly {
		tool.Annotations = &sdk.ToolAnnotations{ReadOnlyHint: true}
	}
	server.AddTool(tool, func(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var text string
		in, remark, err := readArguments[In](schema, habitOf(name), call.Params.Arguments)
		if err == nil {
			text, err = run(ctx, in)
		}
		if err != nil {
			text = plain.Error(err)
		}
		return &sdk.CallToolResult{IsError: err != nil, Content: []sdk.Content{&sdk.TextContent{Text: plain.Unframed(plain.Lines(text, remark))}}}, nil
	})
}

// afterListing calls listed when the agent asks for the tools.
func afterListing(listed func()) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if method == "tools/list" {
				defer listed()
			}
			return next(ctx, method, request)
		}
	}
}
