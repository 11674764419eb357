package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ciurma/internal/team"
	"ciurma/supervisor"
)

// answerHooks hands calls of [team.HookTool] to the member's driver. If the
// driver has no answer, the tool is as unknown as any other that is not listed.
func answerHooks(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		call, ok := request.(*sdk.CallToolRequest)
		if !ok || call.Params == nil || call.Params.Name != team.HookTool {
			return next(ctx, method, request)
		}
		params, err := json.Marshal(call.Params)
		if err != nil {
			return nil, err
		}
		var answer strings.Builder
		if _, err := supervisor.Helper(ctx, team.HookTool, bytes.NewReader(params), &answer, io.Discard); err != nil {
			return nil, err
		}
		if answer.Len() == 0 {
			return next(ctx, method, request)
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer.String()}}}, nil
	}
}
