package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"freegent/workspace/tools"
)

const (
	// maxSilence is how long a call may go without an answer or a sign of progress.
	maxSilence = 10 * time.Minute
	maxImages  = 8
)

func (s *server) call(ctx context.Context, name string, call tools.Call) (tools.Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.hub.life, func() { cancel(nil) })()
	silence := time.AfterFunc(maxSilence, func() { cancel(fmt.Errorf("it gave no sign of life for %v", maxSilence)) })
	defer silence.Stop()

	params := &sdk.CallToolParams{Name: name, Arguments: call.Args}
	token, forget := s.watchProgress(func(line string) {
		silence.Reset(maxSilence)
		call.Progress(line)
	})
	defer forget()
	params.SetProgressToken(token)

	for retried := false; ; retried = true {
		c, err := s.connected(ctx)
		if err != nil {
			return tools.Result{}, err
		}
		answer, err := c.session.CallTool(ctx, params)
		if err == nil {
			s.mu.Lock()
			s.starts = 0
			s.mu.Unlock()
			return resultOf(answer), nil
		}
		// A server that has forgotten the session ran nothing. After any other
		// failure the call may have taken effect, and is not made again.
		forgotten := errors.Is(err, sdk.ErrSessionMissing)
		if _, answered := errors.AsType[*jsonrpc.Error](err); forgotten || !answered {
			select {
			case <-c.ended:
				if forgotten && !retried {
					continue
				}
				return tools.Result{}, fmt.Errorf("the MCP server %s stopped (%w). The call may or may not have taken effect. The next one starts the server again", s.config.Name, c.problem)
			case <-ctx.Done():
				err = context.Cause(ctx)
			case <-time.After(10 * goodbyeTime):
			}
		}
		return tools.Result{}, fmt.Errorf("the MCP server %s failed: %w", s.config.Name, err)
	}
}

func (s *server) watchProgress(report func(line string)) (token string, forget func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	token = strconv.Itoa(s.calls)
	s.progress[token] = report
	return token, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.progress, token)
	}
}

func (s *server) onProgress(_ context.Context, request *sdk.ProgressNotificationClientRequest) {
	p := request.Params
	if p == nil {
		return
	}
	s.mu.Lock()
	report := s.progress[fmt.Sprint(p.ProgressToken)]
	s.mu.Unlock()
	if report == nil {
		return
	}
	line := strconv.FormatFloat(p.Progress, 'f', -1, 64)
	if p.Total > 0 {
		line += "/" + strconv.FormatFloat(p.Total, 'f', -1, 64)
	}
	report(strings.TrimSpace(line+" "+p.Message) + "\n")
}

func resultOf(answer *sdk.CallToolResult) tools.Result {
	result := tools.Result{Failed: answer.IsError}
	var parts []string
	addImage := func(data []byte) {
		if len(result.Images) == maxImages {
			parts = append(parts, "[One more image is left out.]")
		} else if image, err := tools.NewImage(fmt.Sprintf("image %d", len(result.Images)+1), data); err != nil {
			parts = append(parts, fmt.Sprintf("[An image is left out: %v.]", err))
		} else {
			result.Images, parts = append(result.Images, image), append(parts, "["+image.Name+"]")
		}
	}
	hasText := false
	for _, content := range answer.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts, hasText = append(parts, content.Text), true
		case *sdk.ImageContent:
			addImage(content.Data)
		case *sdk.ResourceLink:
			parts = append(parts, strings.TrimSpace(fmt.Sprintf("[%s](%s) %s", content.Name, content.URI, content.Description)))
		case *sdk.EmbeddedResource:
			switch r := content.Resource; {
			case r == nil:
			case strings.HasPrefix(r.MIMEType, "image/") && len(r.Blob) > 0:
				addImage(r.Blob)
			case len(r.Blob) > 0 && !strings.HasPrefix(r.MIMEType, "text/"):
				parts = append(parts, fmt.Sprintf("[%s is left out: %d bytes of %s.]", r.URI, len(r.Blob), r.MIMEType))
			default:
				parts = append(parts, r.URI+":\n"+r.Text+string(r.Blob))
			}
		default:
			parts = append(parts, "[Content that is neither text nor an image is left out.]")
		}
	}
	// A server with structured content should repeat it as text, and once is enough.
	if answer.StructuredContent != nil && !hasText {
		structured, _ := json.Marshal(answer.StructuredContent)
		parts = append(parts, string(structured))
	}
	if result.Text = strings.Join(parts, "\n"); result.Text == "" {
		result.Text = "(No output.)"
	}
	result.Shown = result.Text
	return result
}
