// Team is an MCP server with one tool, ping, for agents to call.
package main

import (
	"context"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type pingArgs struct {
	Word string `json:"word"`
}

func ping(_ context.Context, _ *mcp.CallToolRequest, args pingArgs) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "pong " + args.Word}}}, nil, nil
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "team", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ping", Description: "Answers with the word."}, ping)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
